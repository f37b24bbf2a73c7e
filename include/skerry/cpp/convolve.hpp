// Two-dimensional correlation, convolution and filters, over the last two axes of an image.
#ifndef SKERRY_CPP_CONVOLVE_HPP
#define SKERRY_CPP_CONVOLVE_HPP

#include <cstdint>

#include "skerry/convolve.h"
#include "skerry/cpp/array.hpp"

namespace skerry {

enum class Mode : skr_mode { full = SKR_MODE_FULL, same = SKR_MODE_SAME, valid = SKR_MODE_VALID };

enum class Boundary : skr_boundary {
  fill = SKR_BOUNDARY_FILL,
  wrap = SKR_BOUNDARY_WRAP,
  symmetric = SKR_BOUNDARY_SYMMETRIC,
  nearest = SKR_BOUNDARY_NEAREST,
  mirror = SKR_BOUNDARY_MIRROR
};

enum class Method : skr_method {
  automatic = SKR_METHOD_AUTO,
  direct = SKR_METHOD_DIRECT,
  fft = SKR_METHOD_FFT
};

struct ConvolveOptions {
  Mode mode = Mode::full;
  Boundary boundary = Boundary::fill;
  double fill = 0;
  Method method = Method::automatic;
  Array into{};  ///< If it names an array, the result is written there.
};

namespace detail {

template <class Function, class... Arrays>
Array slide(Function function, const ConvolveOptions& options, const Arrays&... arrays) {
  auto plain = sized<skr_convolve_options>();
  plain.into = options.into.handle();
  plain.mode = static_cast<skr_mode>(options.mode);
  plain.boundary = static_cast<skr_boundary>(options.boundary);
  plain.fill = options.fill;
  plain.method = static_cast<skr_method>(options.method);
  return array_of(function, arrays.handle()..., &plain);
}

}  // namespace detail

inline Array correlate2d(const Array& image, const Array& mask,
                         const ConvolveOptions& options = {}) {
  return detail::slide(skr_correlate2d, options, image, mask);
}

inline Array convolve2d(const Array& image, const Array& mask,
                        const ConvolveOptions& options = {}) {
  return detail::slide(skr_convolve2d, options, image, mask);
}

inline Array correlate2d_separable(const Array& image, const Array& column, const Array& row,
                                   const ConvolveOptions& options = {}) {
  return detail::slide(skr_correlate2d_separable, options, image, column, row);
}

inline Array convolve2d_separable(const Array& image, const Array& column, const Array& row,
                                  const ConvolveOptions& options = {}) {
  return detail::slide(skr_convolve2d_separable, options, image, column, row);
}

/// A radius of -1 means 4 * sigma, rounded.
inline Array gaussian_filter(const Array& image, double sigma, std::int64_t radius = -1,
                             Boundary boundary = Boundary::symmetric, double fill = 0) {
  return detail::array_of(skr_gaussian_filter, image.handle(), sigma, radius,
                          static_cast<skr_boundary>(boundary), fill);
}

inline Array box_filter(const Array& image, std::int64_t rows, std::int64_t columns,
                        Boundary boundary = Boundary::symmetric, double fill = 0) {
  return detail::array_of(skr_box_filter, image.handle(), rows, columns,
                          static_cast<skr_boundary>(boundary), fill);
}

inline Array sobel_filter(const Array& image, std::int64_t axis,
                          Boundary boundary = Boundary::symmetric, double fill = 0) {
  return detail::array_of(skr_sobel_filter, image.handle(), axis,
                          static_cast<skr_boundary>(boundary), fill);
}

}  // namespace skerry

#endif
