#include "api/objects.hpp"
#include "ops/resample/resize.hpp"
#include "ops/resample/warp.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

ResampleOptions resampling_of(int64_t count, skr_boundary boundary, double fill,
                              const skr_resample_options* options) {
  const skr_resample_options given = read_options(options);
  check_reserved(given.reserved, "the options'");
  if (count < 1 || count > 3) {
    fail(SKR_ERROR_ARGUMENT, "resampling works on 1, 2 or 3 axes, not {}", count);
  }
  ResampleOptions chosen{.interpolation = to_enum(given.interpolation, Interpolation::Nearest,
                                                  "kind of interpolation"),
                         .boundary = to_boundary(boundary),
                         .fill = fill};
  for (int64_t i = 0; i < count; ++i) {
    chosen.axes.push_back(given.axes != nullptr ? given.axes[i] : i - count);
  }
  if (given.has_dtype != 0) {
    chosen.type = to_dtype(given.dtype);
  }
  return chosen;
}

}  // namespace

skr_status skr_resize(skr_array image, int32_t count, const int64_t* extents, int32_t antialias,
                      skr_boundary boundary, double fill, const skr_resample_options* options,
                      skr_array* result) {
  return returning_array(result, [&] {
    const ResampleOptions chosen = resampling_of(count, boundary, fill, options);
    return resize(runtime(), Arrays::get(image), to_dims(count, extents, "extents"), antialias != 0,
                  chosen);
  });
}

skr_status skr_rotate(skr_array image, double degrees, int32_t reshape, skr_boundary boundary,
                      double fill, const skr_resample_options* options, skr_array* result) {
  return returning_array(result, [&] {
    return rotate(runtime(), Arrays::get(image), degrees, reshape != 0,
                  resampling_of(2, boundary, fill, options));
  });
}

skr_status skr_affine_transform(skr_array image, int32_t count, const double* matrix,
                                const double* offset, const int64_t* extents, skr_boundary boundary,
                                double fill, const skr_resample_options* options,
                                skr_array* result) {
  return returning_array(result, [&] {
    const ResampleOptions chosen = resampling_of(count, boundary, fill, options);
    return affine_transform(
        runtime(), Arrays::get(image), to_span(count * count, matrix, "matrix"),
        to_span(offset != nullptr ? count : 0, offset, "offset"),
        extents != nullptr ? std::optional(to_dims(count, extents, "extents")) : std::nullopt,
        chosen);
  });
}

skr_status skr_map_coordinates(skr_array image, skr_array coordinates, skr_boundary boundary,
                               double fill, const skr_resample_options* options,
                               skr_array* result) {
  return returning_array(result, [&] {
    const Array points = Arrays::get(coordinates);
    if (points.shape().empty() || points.shape()[0] < 1 || points.shape()[0] > 3) {
      fail(SKR_ERROR_SHAPE,
           "coordinates need a first axis of 1, 2 or 3, with a row for each axis, not shape {}",
           to_string(points.shape()));
    }
    return map_coordinates(runtime(), Arrays::get(image), points,
                           resampling_of(points.shape()[0], boundary, fill, options));
  });
}
