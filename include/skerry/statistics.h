/* Ranks, counts and distinct values. A repeated run on one device gives the same bits. The order of
 * elements is skr_sort's. */
#ifndef SKERRY_STATISTICS_H
#define SKERRY_STATISTICS_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t skr_nan_rule;
enum {
  SKR_NAN_SPREADS = 0, /* the result is NaN if any element is */
  SKR_NAN_SKIPPED,     /* the result is NaN only if every element is */
  SKR_NAN_LAST         /* NaN counts as an element, and ranks above every number */
};

typedef struct skr_rank_options {
  int64_t size;
  const int64_t* axes; /* NULL for all of them */
  int32_t axis_count;
  int32_t keepdims; /* leaves each reduced axis, with extent 1 */
  skr_nan_rule nan;
} skr_rank_options;

/* The middle element, or the midpoint of the middle two, which are cast to `dtype` once they are
 * found. An integer midpoint rounds toward zero, and none overflows. It doesn't wait. There is no
 * median of no elements. `options` may be NULL. */
SKR_API skr_status skr_median(skr_array array, skr_dtype dtype, const skr_rank_options* options,
                              skr_array* result);

/* The same for `count` percentiles, each from 0 to 100, which the result's first axis runs through.
 * Among n elements, p lies at rank p / 100 * (n - 1), interpolated in f64 and rounded to `dtype`,
 * a float type. */
SKR_API skr_status skr_percentile(skr_array array, int32_t count, const double* percents,
                                  skr_dtype dtype, const skr_rank_options* options,
                                  skr_array* result);

/* The next three count elements or, unless `weights` is 0, add up their weights, which are
 * broadcast to the array's shape and cast to `dtype`. The totals have that type, which can't be
 * SKR_BOOL. Integers wrap, and floats are added in f64. */

/* How often each number from 0 up occurs along the last axis, which becomes one of `least_bins`
 * bins, or as many as the largest number needs. It waits for that number. A negative one is
 * SKR_ERROR_ARGUMENT. */
SKR_API skr_status skr_bincount(skr_array array, skr_array weights, int64_t least_bins,
                                skr_dtype dtype, skr_array* totals);

/* Bin i takes the elements from edge i up to but not including the next, except that the last bin
 * includes its end. NaN and other elements outside the edges are left out. `edges` has rank 1, and
 * at least two elements, in order. It waits to check that. They are compared as by
 * skr_search_sorted. */
SKR_API skr_status skr_histogram_by_edges(skr_array array, skr_array weights, skr_array edges,
                                          skr_dtype dtype, skr_array* totals);

/* The same with `bins` bins of equal width from `range[0]` to `range[1]`, which must be finite. For
 * a NULL range it waits for the least and greatest elements, or takes 0 and 1 if there are none.
 * Equal ends move apart by 0.5 each. `edges` may be NULL. They are f32 for an f32 array, and
 * otherwise f64. */
SKR_API skr_status skr_histogram(skr_array array, skr_array weights, int64_t bins,
                                 const double* range, skr_dtype dtype, skr_array* totals,
                                 skr_array* edges);

/* The distinct elements, sorted, with all NaNs as one. It waits for their number. The other three
 * results are SKR_I64, and each may be NULL: how often each value occurs; in the array's shape,
 * which value each element has; and the row-major position where each value first occurs. */
SKR_API skr_status skr_unique(skr_array array, skr_array* values, skr_array* counts,
                              skr_array* inverse, skr_array* first);

typedef int32_t skr_side;
enum { SKR_SIDE_LEFT = 0, SKR_SIDE_RIGHT };

/* For each of `values`, the SKR_I64 place in `sorted`, of rank 1, that would keep it in order: to
 * the left or the right of its equals. The order isn't checked. They are compared in a type that
 * holds both, or in f64 if there is none. */
SKR_API skr_status skr_search_sorted(skr_array sorted, skr_array values, skr_side side,
                                     skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
