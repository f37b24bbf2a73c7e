#include "ops/window/convolve.hpp"

#include "api/objects.hpp"
#include "ops/window/correlate.hpp"
#include "ops/window/filter.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

/// Calls `make` with the checked options.
template <class Make>
skr_status with_options(bool flip, const skr_convolve_options* options, skr_array* result,
                        const Make& make) {
  return guarded([&] {
    const skr_convolve_options given = read_options(options);
    check_reserved(given.reserved, "the options'");
    ConvolveOptions chosen{flip, to_enum(given.mode, ConvolveOptions::Mode::Valid, "mode"),
                           to_boundary(given.boundary), given.fill,
                           to_enum(given.method, ConvolveOptions::Method::Fft, "method")};
    std::unique_lock<std::recursive_mutex> writing;
    if (given.into != 0) {
      chosen.into = Arrays::get(given.into);
      writing = std::unique_lock(chosen.into->storage->write_mutex());
    } else {
      required(result, "result");
    }
    Array output = make(chosen);
    if (result != nullptr) {
      *result = Arrays::add(std::move(output));
    }
  });
}

template <class... Masks>
skr_status slide(bool flip, const skr_convolve_options* options, skr_array* result, skr_array image,
                 Masks... masks) {
  return with_options(flip, options, result, [&](const ConvolveOptions& chosen) {
    return convolve2d(runtime(), Arrays::get(image), Arrays::get(masks)..., chosen);
  });
}

skr_status slide_along(bool flip, skr_array image, skr_array mask, int32_t axis_count,
                       const int64_t* axes, const skr_convolve_options* options,
                       skr_array* result) {
  return with_options(flip, options, result, [&](const ConvolveOptions& chosen) {
    const std::optional<Dims> given = axes == nullptr && axis_count == 0
                                          ? std::nullopt
                                          : std::optional(to_dims(axis_count, axes, "axes"));
    return correlate(runtime(), Arrays::get(image), Arrays::get(mask), given, chosen);
  });
}

FilterOptions filtering(int32_t axis_count, const int64_t* axes, skr_boundary boundary, double fill,
                        skr_dtype dtype) {
  const std::optional<DType> type =
      dtype == SKR_FILTERED_TYPE ? std::nullopt : std::optional(to_dtype(dtype));
  const Edges edges{to_boundary(boundary), fill};
  return {to_dims(axis_count, axes, "axes"), edges, type};
}

FilterOptions filtering_last_two(const char* name, const Array& image, skr_boundary boundary,
                                 double fill) {
  const Edges edges{to_boundary(boundary), fill};
  require_image(name, image);
  return {{-2, -1}, edges};
}

}  // namespace

skr_status skr_correlate2d(skr_array image, skr_array mask, const skr_convolve_options* options,
                           skr_array* result) {
  return slide(false, options, result, image, mask);
}

skr_status skr_convolve2d(skr_array image, skr_array mask, const skr_convolve_options* options,
                          skr_array* result) {
  return slide(true, options, result, image, mask);
}

skr_status skr_correlate2d_separable(skr_array image, skr_array column, skr_array row,
                                     const skr_convolve_options* options, skr_array* result) {
  return slide(false, options, result, image, column, row);
}

skr_status skr_convolve2d_separable(skr_array image, skr_array column, skr_array row,
                                    const skr_convolve_options* options, skr_array* result) {
  return slide(true, options, result, image, column, row);
}

skr_status skr_correlate(skr_array image, skr_array mask, int32_t axis_count, const int64_t* axes,
                         const skr_convolve_options* options, skr_array* result) {
  return slide_along(false, image, mask, axis_count, axes, options, result);
}

skr_status skr_convolve(skr_array image, skr_array mask, int32_t axis_count, const int64_t* axes,
                        const skr_convolve_options* options, skr_array* result) {
  return slide_along(true, image, mask, axis_count, axes, options, result);
}

skr_status skr_gaussian_filter(skr_array image, double sigma, int64_t radius, skr_boundary boundary,
                               double fill, skr_array* result) {
  return returning_array(result, [&] {
    const Array source = Arrays::get(image);
    return gaussian_filter(runtime(), source, std::array{sigma, sigma}, {radius, radius},
                           filtering_last_two("a Gaussian filter", source, boundary, fill));
  });
}

skr_status skr_box_filter(skr_array image, int64_t rows, int64_t columns, skr_boundary boundary,
                          double fill, skr_array* result) {
  return returning_array(result, [&] {
    const Array source = Arrays::get(image);
    return box_filter(runtime(), source, {rows, columns},
                      filtering_last_two("a box filter", source, boundary, fill));
  });
}

skr_status skr_sobel_filter(skr_array image, int64_t axis, skr_boundary boundary, double fill,
                            skr_array* result) {
  return returning_array(result, [&] {
    const Array source = Arrays::get(image);
    return sobel_filter(runtime(), source, axis,
                        filtering_last_two("a Sobel filter", source, boundary, fill));
  });
}

skr_status skr_gaussian_filter_axes(skr_array image, int32_t axis_count, const int64_t* axes,
                                    const double* sigmas, const int64_t* radii,
                                    skr_boundary boundary, double fill, skr_dtype dtype,
                                    skr_array* result) {
  return returning_array(result, [&] {
    const FilterOptions options = filtering(axis_count, axes, boundary, fill, dtype);
    return gaussian_filter(
        runtime(), Arrays::get(image), to_span(axis_count, sigmas, "sigmas"),
        radii == nullptr ? Dims(options.axes.size(), -1) : to_dims(axis_count, radii, "radii"),
        options);
  });
}

skr_status skr_box_filter_axes(skr_array image, int32_t axis_count, const int64_t* axes,
                               const int64_t* sides, skr_boundary boundary, double fill,
                               skr_dtype dtype, skr_array* result) {
  return returning_array(result, [&] {
    return box_filter(runtime(), Arrays::get(image), to_dims(axis_count, sides, "sides"),
                      filtering(axis_count, axes, boundary, fill, dtype));
  });
}

skr_status skr_sobel_filter_axes(skr_array image, int32_t axis_count, const int64_t* axes,
                                 int64_t axis, skr_boundary boundary, double fill, skr_dtype dtype,
                                 skr_array* result) {
  return returning_array(result, [&] {
    return sobel_filter(runtime(), Arrays::get(image), axis,
                        filtering(axis_count, axes, boundary, fill, dtype));
  });
}
