/* Arrays put together from parts. Each is lazy, and fuses with what it reads and what reads it. */
#ifndef SKERRY_JOIN_H
#define SKERRY_JOIN_H

#include "skerry/convolve.h"
#include "skerry/select.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Moves each element `shift` places towards the end of `axis`. Those that leave at one end come
 * back at the other. */
SKR_API skr_status skr_roll(skr_array array, int64_t shift, int64_t axis, skr_array* result);

/* Adds `before[i]` elements at the start of each axis i, and `after[i]` at its end. `rank` must be
 * the array's. SKR_BOUNDARY_FILL takes the one element of `fill`, cast to the array's type, or zero
 * if `fill` is 0. The other boundaries ignore it, and can't extend an empty axis. */
SKR_API skr_status skr_pad(skr_array array, int32_t rank, const int64_t* before,
                           const int64_t* after, skr_boundary boundary, skr_array fill,
                           skr_array* result);

/* The whole array, `counts[i]` times along each of its last `rank` axes. It gains leading axes if
 * it has fewer. */
SKR_API skr_status skr_tile(skr_array array, int32_t rank, const int64_t* counts,
                            skr_array* result);

/* Each element `count` times along `axis`. SKR_AXIS_FLAT takes all the elements as one row. */
SKR_API skr_status skr_repeat(skr_array array, int64_t count, int64_t axis, skr_array* result);

/* The same with integers of rank 1, a count for each index. It waits for their sum. */
SKR_API skr_status skr_repeat_each(skr_array array, skr_array counts, int64_t axis,
                                   skr_array* result);

#ifdef __cplusplus
}
#endif

#endif
