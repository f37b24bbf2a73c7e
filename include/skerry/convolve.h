/* Two-dimensional correlation and convolution, with the values and alignment of scipy.signal's. */
#ifndef SKERRY_CONVOLVE_H
#define SKERRY_CONVOLVE_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Only SKR_MODE_VALID is supported so far; the others give SKR_ERROR_NOT_SUPPORTED. */
typedef int32_t skr_mode;
enum { SKR_MODE_FULL = 0, SKR_MODE_SAME = 1, SKR_MODE_VALID = 2 };

typedef struct skr_convolve_options {
  int64_t size;
  skr_array into; /* 0, or an array of the result's shape to write it to */
  skr_mode mode;
} skr_convolve_options;

/* Slides the 2-D `mask` over the last two axes of `image`; any leading axes are a batch. The result
 * is f64 if either is, and otherwise f32. It is enqueued at once. `options` may be NULL. With
 * `into`, `result` may be NULL; otherwise it receives a new handle to that array. */
SKR_API skr_status skr_correlate2d(skr_array image, skr_array mask,
                                   const skr_convolve_options* options, skr_array* result);

/* The same with the mask flipped along both axes. */
SKR_API skr_status skr_convolve2d(skr_array image, skr_array mask,
                                  const skr_convolve_options* options, skr_array* result);

#ifdef __cplusplus
}
#endif
#endif
