/* Reading and writing the elements that indices or a mask pick. Indices are checked during the
 * call, which therefore waits for them: one out of range is SKR_ERROR_INDEX, and nothing is
 * written. */
#ifndef SKERRY_SELECT_H
#define SKERRY_SELECT_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In place of an axis: the indices are row-major positions in the whole array. */
enum { SKR_AXIS_FLAT = INT32_MIN };

/* A copy of the elements at `indices`, of any integer type, whose shape replaces `axis`. */
SKR_API skr_status skr_gather(skr_array array, skr_array indices, int64_t axis, skr_array* result);

/* Writes `values`, broadcast to the shape that skr_gather would give, and cast. Where an index
 * repeats, its last value stays. The indices and values are read first. */
SKR_API skr_status skr_scatter(skr_array target, skr_array indices, int64_t axis, skr_array values);

/* The same, but adds each value, so an index that repeats gets their sum. The target can't be
 * SKR_BOOL. Integers wrap. Floats are added in f64, to the same bits on every run. */
SKR_API skr_status skr_scatter_add(skr_array target, skr_array indices, int64_t axis,
                                   skr_array values);

/* The row-major positions of the non-zero elements, in order, as SKR_I64 of rank 1. */
SKR_API skr_status skr_where(skr_array mask, skr_array* positions);

/* The same as `dtype`: SKR_I64, or SKR_I32 for a mask of up to 2^31 elements. */
SKR_API skr_status skr_where_as(skr_array mask, skr_dtype dtype, skr_array* positions);

/* The elements where `mask`, of the same shape, is non-zero, in row-major order. */
SKR_API skr_status skr_compress(skr_array array, skr_array mask, skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
