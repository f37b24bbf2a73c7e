#include "ops/window/convolve.hpp"

#include "api/objects.hpp"
#include "ops/window/filter.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

template <class... Masks>
skr_status slide(bool flip, const skr_convolve_options* options, skr_array* result, skr_array image,
                 Masks... masks) {
  return guarded([&] {
    const skr_convolve_options given = read_options(options);
    if (given.reserved != 0) {
      fail(SKR_ERROR_ARGUMENT, "the options' `reserved` must be 0, not {}", given.reserved);
    }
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
    Array output = convolve2d(runtime(), Arrays::get(image), Arrays::get(masks)..., chosen);
    if (result != nullptr) {
      *result = Arrays::add(std::move(output));
    }
  });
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

skr_status skr_gaussian_filter(skr_array image, double sigma, int64_t radius, skr_boundary boundary,
                               double fill, skr_array* result) {
  return returning_array(result, [&] {
    return gaussian_filter(runtime(), Arrays::get(image), sigma, radius,
                           {to_boundary(boundary), fill});
  });
}

skr_status skr_box_filter(skr_array image, int64_t rows, int64_t columns, skr_boundary boundary,
                          double fill, skr_array* result) {
  return returning_array(result, [&] {
    return box_filter(runtime(), Arrays::get(image), rows, columns, {to_boundary(boundary), fill});
  });
}

skr_status skr_sobel_filter(skr_array image, int64_t axis, skr_boundary boundary, double fill,
                            skr_array* result) {
  return returning_array(result, [&] {
    return sobel_filter(runtime(), Arrays::get(image), axis, {to_boundary(boundary), fill});
  });
}
