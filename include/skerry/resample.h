/* Resizing, rotating, warping and sampling, with the values of scipy.ndimage.
 *
 * An element's centre is at its index. Each call works on 1, 2 or 3 axes, and the others are a
 * batch or channels. docs/resampling.md defines the boundaries and the antialiasing. */
#ifndef SKERRY_RESAMPLE_H
#define SKERRY_RESAMPLE_H

#include "skerry/convolve.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t skr_interpolation;
enum {
  SKR_INTERPOLATION_CUBIC = 0,  /* the B-spline through the elements */
  SKR_INTERPOLATION_LINEAR = 1, /* along each axis in turn */
  SKR_INTERPOLATION_NEAREST = 2 /* halves round up */
};

typedef struct skr_resample_options {
  int64_t size;
  /* NULL for the last axes. Otherwise as many as the call works on, in the order of its lists. */
  const int64_t* axes;
  skr_interpolation interpolation;
  /* If it isn't 0 the result is of `dtype`, and otherwise of the image's type. An integer is
   * rounded, with halves going away from zero, and saturates. */
  int32_t has_dtype;
  skr_dtype dtype;
  int32_t reserved; /* 0 */
} skr_resample_options;

/* Gives `count` axes new extents, over the same length: output i of m is centred on
 * (i + 1/2) n / m - 1/2. Unless `antialias` is 0, a linear or cubic kernel widens as an axis
 * shrinks. SKR_BOUNDARY_SYMMETRIC is the usual boundary. In all these calls `options` may be NULL.
 */
SKR_API skr_status skr_resize(skr_array image, int32_t count, const int64_t* extents,
                              int32_t antialias, skr_boundary boundary, double fill,
                              const skr_resample_options* options, skr_array* result);

/* In the rest, a point gets `fill` if a coordinate is NaN, or is infinite under a boundary that
 * repeats, or under SKR_BOUNDARY_FILL is outside 0 to n - 1. */

/* Turns the plane of two axes about its centre: anticlockwise, if the earlier axis points down and
 * the later to the right. The result is large enough to hold it all, or if `reshape` is 0 has the
 * image's shape. */
SKR_API skr_status skr_rotate(skr_array image, double degrees, int32_t reshape,
                              skr_boundary boundary, double fill,
                              const skr_resample_options* options, skr_array* result);

/* The output at position p of `count` axes is the image at matrix p + offset. `matrix` is square
 * and row-major. `offset` may be NULL for zeros, and the result's `extents` for the image's. */
SKR_API skr_status skr_affine_transform(skr_array image, int32_t count, const double* matrix,
                                        const double* offset, const int64_t* extents,
                                        skr_boundary boundary, double fill,
                                        const skr_resample_options* options, skr_array* result);

/* The image at some points. `coordinates` has shape [count, ...], with a row for each of `count`
 * axes. The rest of its shape takes the place of those axes, at the earliest of them. */
SKR_API skr_status skr_map_coordinates(skr_array image, skr_array coordinates,
                                       skr_boundary boundary, double fill,
                                       const skr_resample_options* options, skr_array* result);

#ifdef __cplusplus
}
#endif

#endif
