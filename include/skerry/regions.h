/* The connected regions of a picture or a volume, as in scipy.ndimage. Arrays have 1 to 3 axes. In
 * a mask of any type, every element but zero is foreground, NaN included. A repeated run on one
 * device gives the same bits, and results that are integers are the same on every device. */
#ifndef SKERRY_REGIONS_H
#define SKERRY_REGIONS_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A connectivity says along how many axes at once two neighbours may differ, from 1, which is
 * SciPy's default, up to the rank. The number of neighbours says the same: 4 or 8 in a picture, and
 * 6, 18 or 26 in a volume. An array of 2^31 elements or more is SKR_ERROR_SHAPE. */

/* SKR_I32 labels: 0 for the background, and from 1 for the regions, in the row-major order of their
 * first elements. It waits for their `count`, unless that is NULL. */
SKR_API skr_status skr_label(skr_array mask, int32_t connectivity, skr_array* labels,
                             int64_t* count);

/* SKR_BOOL: the foreground, and all background that can't reach an edge of the array. The
 * connectivity is the background's. */
SKR_API skr_status skr_fill_holes(skr_array mask, int32_t connectivity, skr_array* result);

/* The exact Euclidean distance from each element to the nearest background, or infinity if there is
 * none, in SKR_F32 or SKR_F64. `sampling` has `count` positive spacings: one for each axis, one for
 * all, or none for 1. Extents must be below 2^31. */
SKR_API skr_status skr_distance_transform(skr_array mask, int32_t count, const double* sampling,
                                          skr_dtype dtype, skr_array* result);

/* Each has shape [count], unless it says otherwise. A label that no element has gets NaN for its
 * mean and centroid, and 0 for the rest. */
typedef int32_t skr_measure;
enum {
  SKR_MEASURE_AREA = 0, /* SKR_I64: the number of elements */
  SKR_MEASURE_SUM,      /* in the widest type of the values' kind, or SKR_I64 for bools */
  SKR_MEASURE_MEAN,     /* SKR_F64 or SKR_CF64 */
  SKR_MEASURE_MIN,      /* in the values' type, and NaN if any of them is */
  SKR_MEASURE_MAX,
  SKR_MEASURE_CENTROID, /* SKR_F64 [count, rank], weighted by the values if there are any */
  SKR_MEASURE_BOX /* SKR_I64 [count, 2, rank]: the least position, and one past the greatest */
};

/* As a count: the greatest label, which the call waits for. */
enum { SKR_ALL_LABELS = -1 };

/* One measure of the labels from 1 to `count`, with label 1 at position 0. `labels` has integers or
 * bools, and any outside that range are left out. `values` has the same shape, or is 0 for a
 * measure that needs none. */
SKR_API skr_status skr_measure_labels(skr_measure measure, skr_array labels, int64_t count,
                                      skr_array values, skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
