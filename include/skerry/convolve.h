/* Correlation, convolution and linear filters, with the values and alignment of SciPy's.
 *
 * Each works on the last two axes of `image`, unless it takes `axes`; any others are a batch.
 * Without `into` the work may be held back, as docs/arrays.md says. docs/convolution.md gives each
 * method's error bound. */
#ifndef SKERRY_CONVOLVE_H
#define SKERRY_CONVOLVE_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t skr_mode;
enum {
  SKR_MODE_FULL = 0, /* wherever the mask touches the image */
  SKR_MODE_SAME = 1, /* the middle of that, in the image's shape */
  SKR_MODE_VALID = 2 /* where the mask lies inside the image; an error if it can't */
};

/* What lies beyond the edges of a row a b c d. */
typedef int32_t skr_boundary;
enum {
  SKR_BOUNDARY_FILL = 0,      /* f f | a b c d | f f */
  SKR_BOUNDARY_WRAP = 1,      /* c d | a b c d | a b */
  SKR_BOUNDARY_SYMMETRIC = 2, /* b a | a b c d | d c */
  SKR_BOUNDARY_NEAREST = 3,   /* a a | a b c d | d d */
  SKR_BOUNDARY_MIRROR = 4     /* c b | a b c d | c b */
};

/* Each gives every output the accuracy of a direct sum over its own window. */
typedef int32_t skr_method;
enum {
  SKR_METHOD_AUTO = 0,   /* the faster one; always direct up to 7 x 7 */
  SKR_METHOD_DIRECT = 1, /* a plain sum of products */
  SKR_METHOD_FFT = 2     /* floats only */
};

typedef struct skr_convolve_options {
  int64_t size;
  skr_array into; /* 0, or an array of the result's shape to write it to */
  skr_mode mode;
  skr_boundary boundary;
  double fill; /* a whole number if the result is of integers */
  skr_method method;
  int32_t reserved; /* 0 */
} skr_convolve_options;

/* Slides the 2-D `mask` over the image. The result is f64 if either is, f32 if either is, and
 * otherwise SKR_I64, which wraps. `options` may be NULL. With `into`, `result` may be NULL;
 * otherwise it receives a new handle to that array. */
SKR_API skr_status skr_correlate2d(skr_array image, skr_array mask,
                                   const skr_convolve_options* options, skr_array* result);

/* The same with the mask flipped along both axes. */
SKR_API skr_status skr_convolve2d(skr_array image, skr_array mask,
                                  const skr_convolve_options* options, skr_array* result);

/* The same two for the mask whose element [i, j] is column[i] * row[j], as one 1-D sum after the
 * other. Both have rank 1. SKR_METHOD_FFT is an error. */
SKR_API skr_status skr_correlate2d_separable(skr_array image, skr_array column, skr_array row,
                                             const skr_convolve_options* options,
                                             skr_array* result);
SKR_API skr_status skr_convolve2d_separable(skr_array image, skr_array column, skr_array row,
                                            const skr_convolve_options* options, skr_array* result);

/* The first two for a mask of rank 1, 2 or 3. `axes` has the image's axis for each of the mask's,
 * or is NULL, with a count of 0, for the last ones. They align as scipy.signal.correlate and
 * convolve do, so in SKR_MODE_SAME skr_correlate puts an even mask one place before
 * skr_correlate2d's. */
SKR_API skr_status skr_correlate(skr_array image, skr_array mask, int32_t axis_count,
                                 const int64_t* axes, const skr_convolve_options* options,
                                 skr_array* result);
SKR_API skr_status skr_convolve(skr_array image, skr_array mask, int32_t axis_count,
                                const int64_t* axes, const skr_convolve_options* options,
                                skr_array* result);

/* Filters, as scipy.ndimage's but padding only once, which keep the image's shape. A float image
 * keeps its type. Other images give f32 if they have at most 16 bits, and otherwise f64. */

/* A Gaussian blur that reaches `radius` elements each way; -1 means 4 * sigma, rounded. A sigma of
 * 0 leaves the values alone. */
SKR_API skr_status skr_gaussian_filter(skr_array image, double sigma, int64_t radius,
                                       skr_boundary boundary, double fill, skr_array* result);

/* The mean over a box. */
SKR_API skr_status skr_box_filter(skr_array image, int64_t rows, int64_t columns,
                                  skr_boundary boundary, double fill, skr_array* result);

/* The difference [-1 0 1] along `axis`, one of the last two, smoothed by [1 2 1] along the other.
 */
SKR_API skr_status skr_sobel_filter(skr_array image, int64_t axis, skr_boundary boundary,
                                    double fill, skr_array* result);

/* For a filter's `dtype`: the type that the three above give. */
enum { SKR_FILTERED_TYPE = -1 };

/* The same three along one or more `axes`, with a sigma, a radius or a side for each. `radii` may
 * be NULL. The result is the nearest value of `dtype`, with ties to even, so that nothing wraps. A
 * Sobel filter smooths along all of `axes` but `axis`, which is one of them. */
SKR_API skr_status skr_gaussian_filter_axes(skr_array image, int32_t axis_count,
                                            const int64_t* axes, const double* sigmas,
                                            const int64_t* radii, skr_boundary boundary,
                                            double fill, skr_dtype dtype, skr_array* result);
SKR_API skr_status skr_box_filter_axes(skr_array image, int32_t axis_count, const int64_t* axes,
                                       const int64_t* sides, skr_boundary boundary, double fill,
                                       skr_dtype dtype, skr_array* result);
SKR_API skr_status skr_sobel_filter_axes(skr_array image, int32_t axis_count, const int64_t* axes,
                                         int64_t axis, skr_boundary boundary, double fill,
                                         skr_dtype dtype, skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
