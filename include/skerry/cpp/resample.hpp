// Resizing, rotating, warping and sampling, as skerry/resample.h defines them.
#ifndef SKERRY_CPP_RESAMPLE_HPP
#define SKERRY_CPP_RESAMPLE_HPP

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "skerry/cpp/convolve.hpp"
#include "skerry/resample.h"

namespace skerry {

enum class Interpolation : skr_interpolation {
  cubic = SKR_INTERPOLATION_CUBIC,
  linear = SKR_INTERPOLATION_LINEAR,
  nearest = SKR_INTERPOLATION_NEAREST
};

struct ResampleOptions {
  Interpolation interpolation = Interpolation::cubic;
  std::vector<std::int64_t> axes{};  ///< Empty for the last ones.
  /// By default symmetric for a resize, and otherwise the fill.
  std::optional<Boundary> boundary{};
  double fill = 0;
  std::optional<DType> type{};  ///< By default the image's.
};

namespace detail {

template <class List>
auto one_for_each_axis(const char* name, const List& list, std::size_t axes) {
  if (!list.empty() && list.size() != axes) {
    throw Error(SKR_ERROR_ARGUMENT, "resampling " + std::to_string(axes) + " axes needs as many " +
                                        name + ", not " + std::to_string(list.size()));
  }
  return list.empty() ? nullptr : list.data();
}

template <class Function, class... Arguments>
Array resampled(Function function, std::size_t axes, Boundary usual, const ResampleOptions& options,
                Arguments... arguments) {
  auto plain = sized<skr_resample_options>();
  plain.axes = one_for_each_axis("in `axes`", options.axes, axes);
  plain.interpolation = static_cast<skr_interpolation>(options.interpolation);
  plain.has_dtype = options.type ? 1 : 0;
  plain.dtype = static_cast<skr_dtype>(options.type.value_or(DType{}));
  return array_of(function, arguments...,
                  static_cast<skr_boundary>(options.boundary.value_or(usual)), options.fill,
                  &plain);
}

}  // namespace detail

inline Computed resize(const Array& image, const std::vector<std::int64_t>& extents,
                       const ResampleOptions& options = {}, bool antialias = true) {
  return detail::resampled(skr_resize, extents.size(), Boundary::symmetric, options, image.handle(),
                           detail::count_of(extents), extents.data(), antialias ? 1 : 0);
}

inline Computed rotate(const Array& image, double degrees, const ResampleOptions& options = {},
                       bool reshape = true) {
  return detail::resampled(skr_rotate, 2, Boundary::fill, options, image.handle(), degrees,
                           reshape ? 1 : 0);
}

/// `matrix` is square and row-major. `offset` may be empty for zeros, and `extents` for the
/// image's.
inline Computed affine_transform(const Array& image, const std::vector<double>& matrix,
                                 const std::vector<double>& offset = {},
                                 const std::vector<std::int64_t>& extents = {},
                                 const ResampleOptions& options = {}) {
  const std::size_t axes = matrix.size() == 9 ? 3 : matrix.size() == 4 ? 2 : 1;
  if (matrix.size() != axes * axes) {
    throw Error(SKR_ERROR_SHAPE,
                "a warp's matrix has 1, 4 or 9 elements, not " + std::to_string(matrix.size()));
  }
  return detail::resampled(skr_affine_transform, axes, Boundary::fill, options, image.handle(),
                           static_cast<std::int32_t>(axes), matrix.data(),
                           detail::one_for_each_axis("offsets", offset, axes),
                           detail::one_for_each_axis("extents", extents, axes));
}

inline Computed map_coordinates(const Array& image, const Array& coordinates,
                                const ResampleOptions& options = {}) {
  const auto shape = coordinates.shape();
  return detail::resampled(skr_map_coordinates,
                           shape.empty() ? 0 : static_cast<std::size_t>(shape[0]), Boundary::fill,
                           options, image.handle(), coordinates.handle());
}

}  // namespace skerry

#endif
