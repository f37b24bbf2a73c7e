#pragma once

#include "ops/resample/resampler.hpp"

namespace skr {

/// Where a boundary doesn't repeat, SciPy fits its spline to the image with this many more elements
/// at each end.
constexpr int64_t spline_margin = 12;

/// With that margin along each of `axes`, under the job's boundary.
Array with_spline_margins(const Resampler& job, const Array& image, const Dims& axes);

/// The coefficients, in the working type, of the cubic B-spline that passes through the image's
/// elements along `axes`. `boundary` is one that repeats.
Array spline_coefficients(const Resampler& job, const Array& image, const Dims& axes,
                          Boundary boundary);

}  // namespace skr
