// A transform of several axes is one of each in turn, all but the first in place.
#include <optional>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/fft/axis.hpp"
#include "memory/buffer.hpp"

namespace skr::cpu {

bool CpuBackend::takes_formulas(const Fourier& transform) const { return transform.is_of_rows(); }

void CpuBackend::run(const FftPlan& plan, Stream& stream) {
  const Fourier& whole = plan.core;
  if (whole.axes.size() == 1) {
    return transform_axis(plan, memory(), stream);
  }
  const Dims shape = whole.spectrum_shape();
  const DType type = complex_of(whole.real);
  // A real inverse's spectrum is larger than its output.
  const bool ends_real = whole.kind == Fourier::Kind::RealInverse;
  std::optional<Buffer> room;
  if (ends_real) {
    room.emplace(memory(), static_cast<size_t>(element_count(shape) * size_of(type)), stream);
  }
  const Operand spectrum{room ? room->data() : plan.output, type, dense_strides(shape)};
  const size_t count = whole.axes.size();
  for (size_t turn = 0; turn < count; ++turn) {
    // The halved axis is first on the way from real numbers, and last on the way to them.
    const size_t which = (2 * count - 1 - turn - (ends_real ? 1 : 0)) % count;
    const bool is_last = turn + 1 == count;
    FftPlan part{whole, turn == 0 ? plan.input : spectrum, is_last ? plan.output : spectrum.data};
    part.core.axes = {whole.axes[which]};
    part.core.scale = is_last ? whole.scale : 1;
    if (which + 1 != count) {
      part.core.kind = whole.is_inverse() ? Fourier::Kind::Inverse : Fourier::Kind::Forward;
      part.core.shape = shape;
    }
    transform_axis(part, memory(), stream);
  }
}

}  // namespace skr::cpu
