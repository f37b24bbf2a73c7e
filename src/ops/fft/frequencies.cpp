#include "ops/fft/frequencies.hpp"

#include <cmath>

#include "base/error.hpp"
#include "ops/create.hpp"
#include "ops/formula.hpp"
#include "ops/join.hpp"

namespace skr {

Array frequencies(Backends& backends, skr_device device, DType type, int64_t length, double spacing,
                  bool is_real) {
  if (!is_float(type)) {
    fail(SKR_ERROR_TYPE, "frequencies must be floats, not {}", name_of(type));
  }
  if (length < 1) {
    fail(SKR_ERROR_ARGUMENT, "an FFT's length must be at least 1, not {}", length);
  }
  if (spacing == 0 || std::isnan(spacing)) {
    fail(SKR_ERROR_ARGUMENT, "samples can't be {} apart", spacing);
  }
  const Dims shape{is_real ? length / 2 + 1 : length};
  check_shape(shape, type);
  const Place place = place_new(backends, device, shape[0]);
  const Formula<int64_t> integers(backends);
  Array cycles = positions(place, Layout::dense(shape));
  if (!is_real) {
    cycles = integers(Op::select, integers(Op::less, cycles, (length + 1) / 2), cycles,
                      integers(Op::subtract, cycles, length));
  }
  const double step = 1 / (static_cast<double>(length) * spacing);
  return copy_to(place, Formula<double>(backends)(Op::multiply, cycles, step), type);
}

Array shift_frequencies(Backends& backends, const Array& array, const Dims& axes, bool is_inverse) {
  Array result = axes.empty() ? copy_as(backends, array, array.type()) : array;
  for (const int64_t axis : axes) {
    const int64_t half = array.shape()[check_axis(axis, array.shape())] / 2;
    result = roll(backends, result, is_inverse ? -half : half, axis);
  }
  return result;
}

}  // namespace skr
