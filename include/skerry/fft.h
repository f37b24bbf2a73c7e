/* Discrete Fourier transforms, with the values and conventions of numpy.fft.
 *
 * The work may be held back, as docs/arrays.md says. docs/fft.md gives the error bound. */
#ifndef SKERRY_FFT_H
#define SKERRY_FFT_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The real kinds keep only the first n / 2 + 1 frequencies along the last of their axes. */
typedef int32_t skr_fft_kind;
enum {
  SKR_FFT_FORWARD = 0,      /* fft: the sum of x[j] exp(-2 pi i j k / n) */
  SKR_FFT_INVERSE = 1,      /* ifft */
  SKR_FFT_REAL_FORWARD = 2, /* rfft; a complex array is an error */
  SKR_FFT_REAL_INVERSE = 3  /* irfft, which ignores the imaginary parts at 0 and at n / 2 */
};

typedef int32_t skr_fft_norm;
enum {
  SKR_FFT_NORM_BACKWARD = 0, /* the inverse is divided by n */
  SKR_FFT_NORM_ORTHO = 1,    /* both are divided by the root of n */
  SKR_FFT_NORM_FORWARD = 2   /* the forward transform is divided by n */
};

/* With neither list, the last `axis_count` axes are transformed, or all of them if it is 0. So fft
 * is a count of 1, fft2 of 2, and fftn of 0. */
typedef struct skr_fft_options {
  int64_t size;
  /* NULL for the last `axis_count` axes. One that is named twice is transformed twice. */
  const int64_t* axes;
  /* The length n along each axis, at least 1, to which the array is cropped or padded with zeros.
   * NULL for the array's extents, and 2 * (extent - 1) along a real inverse's last axis. */
  const int64_t* lengths;
  int32_t axis_count; /* of each list that isn't NULL */
  skr_fft_norm norm;
} skr_fft_options;

/* An array of f32 or cf32 is transformed in f32, and any other in f64. The result is complex,
 * unless it is a real inverse's. `options` may be NULL, which transforms every axis. */
SKR_API skr_status skr_fft(skr_fft_kind kind, skr_array array, const skr_fft_options* options,
                           skr_array* result);

/* The frequency of each element of a transform of `length` samples that are `spacing` apart, in
 * cycles for each unit of the spacing: fftfreq, or rfftfreq if `real` isn't 0. They are computed in
 * f64. `dtype` is SKR_F32 or SKR_F64. */
SKR_API skr_status skr_fft_frequencies(skr_dtype dtype, int64_t length, double spacing,
                                       int32_t real, skr_device device, skr_array* array);

/* Rolls frequency 0 to the middle of each axis: fftshift, or back again if `inverse` isn't 0:
 * ifftshift. `axes` may be NULL, with a count of 0, for all of them. */
SKR_API skr_status skr_fft_shift(skr_array array, int32_t axis_count, const int64_t* axes,
                                 int32_t inverse, skr_array* result);

#ifdef __cplusplus
}
#endif

#endif
