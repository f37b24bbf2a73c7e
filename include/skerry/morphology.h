/* Filters that pick one element of each window by its rank, and the morphology that is built on
 * them, with the values and alignment of scipy.ndimage's. See docs/morphology.md.
 *
 * The image has any type but a complex one, and may be any view. The result has its shape, and is
 * rounded and saturated to `type`. So is `fill`, which only SKR_BOUNDARY_FILL uses. All devices
 * give the same bits. */
#ifndef SKERRY_MORPHOLOGY_H
#define SKERRY_MORPHOLOGY_H

#include "skerry/convolve.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Which elements make up a window. Element side / 2 along each axis lies over the output. With
 * neither `sides` nor `mask`, they are that one and its two neighbours along each axis. */
typedef struct skr_footprint {
  int64_t size;
  int32_t axis_count;   /* 1, 2 or 3 */
  int32_t reserved;     /* 0 */
  const int64_t* axes;  /* NULL for the last ones; a negative one counts from the end */
  const int64_t* sides; /* NULL, or a box's side along each of the axes */
  skr_array mask;       /* 0, or an array with an axis for each, whose zeros are left out */
} skr_footprint;

/* Element n * percent / 100, rounded down, of the window's n in sorted order, or the last for 100.
 * A negative `percent` has 100 added. NaN sorts last. */
SKR_API skr_status skr_percentile_filter(skr_array image, double percent,
                                         const skr_footprint* footprint, skr_boundary boundary,
                                         double fill, skr_dtype type, skr_array* result);

/* Percentile 50, so of two middle elements it is the greater. */
SKR_API skr_status skr_median_filter(skr_array image, const skr_footprint* footprint,
                                     skr_boundary boundary, double fill, skr_dtype type,
                                     skr_array* result);

/* From here on, a window that has a NaN gives NaN. */
SKR_API skr_status skr_minimum_filter(skr_array image, const skr_footprint* footprint,
                                      skr_boundary boundary, double fill, skr_dtype type,
                                      skr_array* result);
SKR_API skr_status skr_maximum_filter(skr_array image, const skr_footprint* footprint,
                                      skr_boundary boundary, double fill, skr_dtype type,
                                      skr_array* result);

typedef int32_t skr_morphology;
enum {
  SKR_MORPHOLOGY_ERODE = 0,   /* the minimum */
  SKR_MORPHOLOGY_DILATE = 1,  /* the maximum, with the footprint mirrored about its output */
  SKR_MORPHOLOGY_OPENING = 2, /* erodes and then dilates */
  SKR_MORPHOLOGY_CLOSING = 3  /* dilates and then erodes */
};

/* Each erosion and dilation is done `iterations` times, from 1 to 65,536. SciPy's binary morphology
 * is this on SKR_BOOL with a fill of 0, and its grey morphology has SKR_BOUNDARY_SYMMETRIC. */
SKR_API skr_status skr_morph(skr_morphology operation, skr_array image,
                             const skr_footprint* footprint, int64_t iterations,
                             skr_boundary boundary, double fill, skr_dtype type, skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
