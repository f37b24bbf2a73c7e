#include <numeric>

#include "api/objects.hpp"
#include "ops/fft/frequencies.hpp"
#include "ops/fft/transform.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

Dims last_axes(const Array& array, int32_t count) {
  if (count < 0) {
    fail(SKR_ERROR_ARGUMENT, "an FFT can't have {} axes", count);
  }
  if (count > std::ssize(array.shape())) {
    fail(SKR_ERROR_INDEX, "shape {} has too few axes for an FFT along {}", to_string(array.shape()),
         count);
  }
  Dims axes(static_cast<size_t>(count), 0);
  std::iota(axes.begin(), axes.end(), -count);
  return axes;
}

Dims all_axes(const Array& array) {
  return last_axes(array, static_cast<int32_t>(array.view.rank()));
}

}  // namespace

skr_status skr_fft(skr_fft_kind kind, skr_array array, const skr_fft_options* options,
                   skr_array* result) {
  return returning_array(result, [&] {
    const skr_fft_options given = read_options(options);
    FftOptions chosen{.kind = to_enum(kind, Fourier::Kind::RealInverse, "kind of FFT"),
                      .norm = to_enum(given.norm, FftOptions::Norm::Forward, "norm")};
    const Array source = Arrays::get(array);
    if (given.lengths != nullptr) {
      chosen.lengths = to_dims(given.axis_count, given.lengths, "lengths");
    }
    chosen.axes = given.axes != nullptr ? to_dims(given.axis_count, given.axes, "axes")
                  : chosen.lengths || given.axis_count != 0 ? last_axes(source, given.axis_count)
                                                            : all_axes(source);
    return fourier_transform(runtime(), source, chosen);
  });
}

skr_status skr_fft_frequencies(skr_dtype dtype, int64_t length, double spacing, int32_t real,
                               skr_device device, skr_array* array) {
  return returning_array(array, [&] {
    return frequencies(runtime(), device, to_dtype(dtype), length, spacing, real != 0);
  });
}

skr_status skr_fft_shift(skr_array array, int32_t axis_count, const int64_t* axes, int32_t inverse,
                         skr_array* result) {
  return returning_array(result, [&] {
    const Array source = Arrays::get(array);
    const bool takes_all = axes == nullptr && axis_count == 0;
    return shift_frequencies(runtime(), source,
                             takes_all ? all_axes(source) : to_dims(axis_count, axes, "axes"),
                             inverse != 0);
  });
}
