/* Operations along axes: reductions, running totals, sorting and matrix products. All are enqueued
 * at once, and a repeated run on one device gives the same bits. */
#ifndef SKERRY_REDUCE_H
#define SKERRY_REDUCE_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t skr_reduction;
enum {
  SKR_REDUCE_SUM = 0, /* of numbers; integers wrap */
  SKR_REDUCE_PRODUCT,
  SKR_REDUCE_MEAN,     /* these three of floats, real or complex; NaN over no elements */
  SKR_REDUCE_VARIANCE, /* these two are real */
  SKR_REDUCE_STDDEV,
  SKR_REDUCE_MIN, /* NaN if any element is; these eight are errors over no elements */
  SKR_REDUCE_MAX,
  SKR_REDUCE_FMIN, /* NaN only if every element is */
  SKR_REDUCE_FMAX,
  SKR_REDUCE_ARGMIN, /* SKR_I64: where the four above first occur, row-major in the reduced axes */
  SKR_REDUCE_ARGMAX,
  SKR_REDUCE_ARGFMIN,
  SKR_REDUCE_ARGFMAX,
  SKR_REDUCE_ANY, /* SKR_BOOL: whether any or all are non-zero */
  SKR_REDUCE_ALL,
  SKR_REDUCE_COUNT /* SKR_I64: how many are non-zero */
};

typedef struct skr_reduce_options {
  int64_t size;
  const int64_t* axes; /* NULL for all of them */
  int32_t axis_count;
  int32_t keepdims;  /* leaves each reduced axis, with extent 1 */
  double correction; /* a variance divides by the count less this */
} skr_reduce_options;

/* Casts the elements to `dtype` and reduces them, in one pass with the expression that makes them.
 * The result has that type unless the list above says otherwise. `options` may be NULL. */
SKR_API skr_status skr_reduce(skr_reduction reduction, skr_array array, skr_dtype dtype,
                              const skr_reduce_options* options, skr_array* result);

/* The running SKR_REDUCE_SUM, PRODUCT, MIN, MAX, FMIN or FMAX along `axis`, in `dtype`. */
SKR_API skr_status skr_cumulate(skr_reduction reduction, skr_array array, int64_t axis,
                                skr_dtype dtype, skr_array* result);

/* Each element less the one before it along `axis`, in `dtype`, taken `order` times. Each time
 * shortens the axis by one, until it is empty. In SKR_BOOL it is whether they differ. It is lazy.
 */
SKR_API skr_status skr_diff(skr_array array, int64_t order, int64_t axis, skr_dtype dtype,
                            skr_array* result);

/* Sorts along `axis`: ascending, stable, with the two zeros equal and NaN last. */
SKR_API skr_status skr_sort(skr_array array, int64_t axis, skr_array* result);

/* The SKR_I64 positions along `axis` that the sorted elements come from. */
SKR_API skr_status skr_sort_indices(skr_array array, int64_t axis, skr_array* result);

/* The matrix product in `dtype`, over the last two axes; the others broadcast. An operand of rank 1
 * is a row on the left and a column on the right, and the result lacks that axis. */
SKR_API skr_status skr_matmul(skr_array left, skr_array right, skr_dtype dtype, skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
