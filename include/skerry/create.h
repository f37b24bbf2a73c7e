/* Arrays made from a rule. They are lazy, and fuse with what reads them. */
#ifndef SKERRY_CREATE_H
#define SKERRY_CREATE_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The element at row-major position i is `*start + i * *step`. Both have type `dtype`. Floats are
 * computed in f64 and rounded once more; integers wrap. */
SKR_API skr_status skr_array_sequence(skr_dtype dtype, int32_t rank, const int64_t* shape,
                                      const void* start, const void* step, skr_device device,
                                      skr_array* array);

/* `count` evenly spaced values, computed in f64. The first is `first`, and the last of two or more
 * is exactly `last`. */
SKR_API skr_status skr_array_linspace(skr_dtype dtype, double first, double last, int64_t count,
                                      skr_device device, skr_array* array);

/* 1 where the column is the row plus `offset`, and 0 elsewhere. */
SKR_API skr_status skr_array_eye(skr_dtype dtype, int64_t rows, int64_t columns, int64_t offset,
                                 skr_device device, skr_array* array);

typedef int32_t skr_distribution;
enum {
  SKR_UNIFORM = 0, /* floats in [0, 1); integers and bools over all their values */
  SKR_NORMAL = 1   /* mean 0 and deviation 1; floats only */
};

/* The element at row-major position i is number `skip + i` of the sequence that `seed` names
 * (Philox4x32-10). Uniform values are the same on every device and at every thread count. */
SKR_API skr_status skr_array_random(skr_distribution distribution, skr_dtype dtype, int32_t rank,
                                    const int64_t* shape, uint64_t seed, uint64_t skip,
                                    skr_device device, skr_array* array);

/* Joins one or more arrays along `axis`, cast to `dtype`. Their other axes must match. */
SKR_API skr_status skr_concatenate(int32_t count, const skr_array* arrays, int64_t axis,
                                   skr_dtype dtype, skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
