// The 2-D FFT takes a long signal as a picture whose rows overlap. If the rows start b elements
// apart, a mask of a x b weights on that picture is a run of a * b weights on the signal. So even a
// million weights fit one tile, and each output gets the 2-D method's checks.
#include "ops/window/signal.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/arithmetic.hpp"
#include "ops/elementwise.hpp"
#include "ops/view.hpp"

namespace skr {
namespace {

using Asked = ConvolveOptions::Method;

/// As many as the shortest tile has.
constexpr int64_t rows_of_a_tile = 32;

struct Folding {
  Dims mask_shape;
  int64_t step;  ///< from one row of the picture to the next
  int64_t rows;  ///< of output

  /// The correlation of `picture`, which has these rows for each row of the signal.
  Correlation over(const Sliding& work, const Array& picture) const {
    return Sliding{work.place, picture, {rows, step}, {0, 0}, work.type, Boundary::Nearest, 0}
        .planes();
  }
};

/// The mask's rows may leave a few weights over.
Folding folding_for(int64_t outputs, int64_t taps) {
  if (taps <= CorrelationPlan::largest_fft_mask) {
    const int64_t step = divide_up(outputs, rows_of_a_tile);
    return {{1, taps}, step, divide_up(outputs, step)};
  }
  const int64_t widest =
      std::min(CorrelationPlan::largest_fft_mask,
               static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::sqrt(taps)))));
  int64_t step = widest;
  while (taps % step != 0 && 8 * step > 5 * widest) {
    --step;
  }
  step = taps % step == 0 ? step : widest;
  return {{taps / step, step}, step, divide_up(outputs, step)};
}

bool folding_is_faster(const Sliding& work, Folding folding) {
  folding.step = std::min(folding.step, work.outputs[0]);
  // Only the picture's rank and batch count.
  const Array picture = add_axes(work.image, work.image.view.rank() - 1, 1);
  return fft_is_faster(folding.over(work, picture), folding.mask_shape,
                       CorrelationPlan::Method::Fft);
}

Array correlate_folded(Backends& backends, const Sliding& work, const Array& mask,
                       const Folding& folding) {
  const int64_t used = element_count(folding.mask_shape);
  const Array signal = work.extended(backends, 0, folding.rows * folding.step + used - 1);
  const Array picture = windows(signal, folding.step + folding.mask_shape[1] - 1, folding.step, -1);
  const Array sums =
      correlate_planes(backends, folding.over(work, picture),
                       reshape(narrow(mask, 0, 0, used), folding.mask_shape), Asked::Fft);
  Dims shape = work.shape();
  shape.back() = folding.rows * folding.step;
  Array result = narrow(reshape(sums, shape), shape.size() - 1, 0, work.outputs[0]);
  if (used == mask.shape()[0]) {
    return result;
  }
  Sliding rest = work;
  rest.before[0] -= used;
  const Array more =
      correlate_rows(backends, rest, narrow(mask, 0, used, mask.shape()[0] - used), Asked::Auto);
  return apply(backends, Op::add, work.type, {result, more});
}

}  // namespace

Array correlate_rows(Backends& backends, const Sliding& work, const Array& mask, Asked method) {
  const Correlation rows = work.planes();
  const Array row = add_axes(mask, 0, 1);
  const int64_t taps = mask.shape()[0];
  const bool is_forced = method == Asked::Fft;
  if (method == Asked::Direct || !is_float(work.type)) {
    return correlate_planes(backends, rows, row, Asked::Direct);
  }
  constexpr int64_t shortest_signal = 2048;
  const bool is_long = std::max(work.outputs[0], 2 * taps - 1) >= shortest_signal;
  if (is_long && taps <= work.place.backend.longest_line_mask(work.type)) {
    constexpr auto line_fft = CorrelationPlan::Method::LineFft;
    return is_forced || fft_is_faster(rows, row.shape(), line_fft)
               ? rows.run(line_fft, {&row, 1}, {})
               : correlate_planes(backends, rows, row, Asked::Direct);
  }
  if (taps <= CorrelationPlan::largest_fft_mask &&
      (!is_long || rows.shape[rows.shape.size() - 2] >= rows_of_a_tile)) {
    return correlate_planes(backends, rows, row, method);
  }
  const Folding folding = folding_for(work.outputs[0], taps);
  if (!is_forced && !folding_is_faster(work, folding)) {
    return correlate_planes(backends, rows, row, Asked::Direct);
  }
  // So long a sum of whole numbers is too coarse to round in f32, and would be summed directly.
  constexpr int64_t longest_in_f32 = 8192;
  if (work.type == DType::F64 || taps <= longest_in_f32) {
    return correlate_folded(backends, work, mask, folding);
  }
  Sliding wide = work;
  wide.type = DType::F64;
  wide.fill = static_cast<float>(work.fill);
  return copy_as(backends, correlate_folded(backends, wide, mask, folding), work.type);
}

}  // namespace skr
