#include "array/convolve.hpp"

#include "api/objects.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

skr_status slide(bool flip, skr_array image, skr_array mask, const skr_convolve_options* options,
                 skr_array* result) {
  return guarded([&] {
    const skr_convolve_options given = read_options(options);
    if (given.mode < SKR_MODE_FULL || given.mode > SKR_MODE_VALID) {
      fail(SKR_ERROR_ARGUMENT, "{} is not a mode", given.mode);
    }
    ConvolveOptions chosen{static_cast<ConvolveOptions::Mode>(given.mode), flip, std::nullopt};
    if (given.into != 0) {
      chosen.into = Arrays::get(given.into);
    } else {
      required(result, "result");
    }
    Array output = convolve2d(runtime(), Arrays::get(image), Arrays::get(mask), chosen);
    if (result != nullptr) {
      *result = Arrays::add(std::move(output));
    }
  });
}

}  // namespace

skr_status skr_correlate2d(skr_array image, skr_array mask, const skr_convolve_options* options,
                           skr_array* result) {
  return slide(false, image, mask, options, result);
}

skr_status skr_convolve2d(skr_array image, skr_array mask, const skr_convolve_options* options,
                          skr_array* result) {
  return slide(true, image, mask, options, result);
}
