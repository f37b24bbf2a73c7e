// Correlation, convolution and linear filters, over an image's last axes or any that are named.
#ifndef SKERRY_CPP_CONVOLVE_HPP
#define SKERRY_CPP_CONVOLVE_HPP

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

struct FilterOptions {
  std::vector<std::int64_t> axes{-2, -1};
  Boundary boundary = Boundary::symmetric;
  double fill = 0;
  std::optional<DType> type{};  ///< The result is rounded and clipped to it.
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

template <class Function>
Array slide_along(Function function, const Array& image, const Array& mask,
                  const std::vector<std::int64_t>& axes, const ConvolveOptions& options) {
  const auto along = [&](skr_array pixels, skr_array weights, const skr_convolve_options* plain,
                         skr_array* result) {
    return function(pixels, weights, static_cast<std::int32_t>(axes.size()),
                    axes.empty() ? nullptr : axes.data(), plain, result);
  };
  return slide(along, options, image, mask);
}

/// One value for each axis, from one for all.
template <class T>
std::vector<T> per_axis(const std::vector<T>& values, const FilterOptions& options) {
  if (values.size() == 1) {
    return std::vector<T>(options.axes.size(), values[0]);
  }
  if (values.size() != options.axes.size()) {
    throw Error(SKR_ERROR_ARGUMENT, "a filter has " + std::to_string(values.size()) +
                                        " sizes for " + std::to_string(options.axes.size()) +
                                        " axes");
  }
  return values;
}

template <class Function, class... Sizes>
Array filter(Function function, const Array& image, const FilterOptions& options, Sizes... sizes) {
  return array_of(
      function, image.handle(), static_cast<std::int32_t>(options.axes.size()), options.axes.data(),
      sizes..., static_cast<skr_boundary>(options.boundary), options.fill,
      options.type ? static_cast<skr_dtype>(*options.type) : skr_dtype{SKR_FILTERED_TYPE});
}

}  // namespace detail

/// `axes` has one for each of the mask's, or is empty for the image's last.
inline Computed correlate(const Array& image, const Array& mask,
                          const ConvolveOptions& options = {},
                          const std::vector<std::int64_t>& axes = {}) {
  return detail::slide_along(skr_correlate, image, mask, axes, options);
}

inline Computed convolve(const Array& image, const Array& mask, const ConvolveOptions& options = {},
                         const std::vector<std::int64_t>& axes = {}) {
  return detail::slide_along(skr_convolve, image, mask, axes, options);
}

inline Computed correlate2d(const Array& image, const Array& mask,
                            const ConvolveOptions& options = {}) {
  return detail::slide(skr_correlate2d, options, image, mask);
}

inline Computed convolve2d(const Array& image, const Array& mask,
                           const ConvolveOptions& options = {}) {
  return detail::slide(skr_convolve2d, options, image, mask);
}

inline Computed correlate2d_separable(const Array& image, const Array& column, const Array& row,
                                      const ConvolveOptions& options = {}) {
  return detail::slide(skr_correlate2d_separable, options, image, column, row);
}

inline Computed convolve2d_separable(const Array& image, const Array& column, const Array& row,
                                     const ConvolveOptions& options = {}) {
  return detail::slide(skr_convolve2d_separable, options, image, column, row);
}

/// A radius of -1 means 4 * sigma, rounded.
inline Computed gaussian_filter(const Array& image, double sigma, std::int64_t radius = -1,
                                Boundary boundary = Boundary::symmetric, double fill = 0) {
  return detail::array_of(skr_gaussian_filter, image.handle(), sigma, radius,
                          static_cast<skr_boundary>(boundary), fill);
}

inline Computed box_filter(const Array& image, std::int64_t rows, std::int64_t columns,
                           Boundary boundary = Boundary::symmetric, double fill = 0) {
  return detail::array_of(skr_box_filter, image.handle(), rows, columns,
                          static_cast<skr_boundary>(boundary), fill);
}

inline Computed sobel_filter(const Array& image, std::int64_t axis,
                             Boundary boundary = Boundary::symmetric, double fill = 0) {
  return detail::array_of(skr_sobel_filter, image.handle(), axis,
                          static_cast<skr_boundary>(boundary), fill);
}

/// Each list has one value for all the axes, or one for each.
inline Computed gaussian_filter_axes(const Array& image, const std::vector<double>& sigmas,
                                     const FilterOptions& options,
                                     const std::vector<std::int64_t>& radii = {-1}) {
  return detail::filter(skr_gaussian_filter_axes, image, options,
                        detail::per_axis(sigmas, options).data(),
                        detail::per_axis(radii, options).data());
}

inline Computed box_filter_axes(const Array& image, const std::vector<std::int64_t>& sides,
                                const FilterOptions& options) {
  return detail::filter(skr_box_filter_axes, image, options,
                        detail::per_axis(sides, options).data());
}

inline Computed sobel_filter_axes(const Array& image, std::int64_t axis,
                                  const FilterOptions& options) {
  return detail::filter(skr_sobel_filter_axes, image, options, axis);
}

}  // namespace skerry

#endif
