#include "backends/cuda/fft/route.hpp"

#include <algorithm>
#include <cmath>

namespace skr::cuda {

std::vector<Fourier> single_axes(const Fourier& whole) {
  using Kind = Fourier::Kind;
  std::vector<Fourier> turns{{whole.kind, whole.real, whole.shape, {whole.axes.back()}}};
  const Kind kind = whole.is_inverse() ? Kind::Inverse : Kind::Forward;
  for (size_t i = whole.axes.size() - 1; i-- > 0;) {
    if (whole.shape[static_cast<size_t>(whole.axes[i])] > 1) {
      turns.push_back({kind, whole.real, whole.spectrum_shape(), {whole.axes[i]}});
    }
  }
  if (whole.kind == Kind::RealInverse) {
    std::ranges::rotate(turns, turns.begin() + 1);
  }
  return turns;
}

Route::Route(const Fourier& single, int shared_limit)
    : lines{single.kind, single.real, single.shape[single.last_axis()], false},
      outer(element_count({single.shape.begin(), single.shape.begin() + single.axes.back()})),
      inner(element_count(single.shape) / (outer * lines.length)) {
  const LineTransform as_rows = lines;
  lines.across = inner > 1;
  if (std::optional<LineTiling> tiling = LineTiling::of(lines, shared_limit)) {
    first = std::move(*tiling);
    // A block that is one sector wide, and straddles two, moves as much as two passes do.
    const bool straddles = lines.across &&
                           first.lines * first.point_bytes() == LineTiling::sector_bytes &&
                           inner % first.lines != 0;
    way = straddles && try_to_split(shared_limit) ? Way::Split : Way::OnChip;
    needs_library = false;
  } else if (!lines.across) {
    way = single.is_real() && lines.length % 2 == 1 ? Way::Widened : Way::Library;
  } else if (try_to_split(shared_limit)) {
    way = Way::Split;
    needs_library = false;
  } else if (!suits_library_across()) {
    way = Way::Transposed;
    needs_library = !LineTiling::of(as_rows, shared_limit);
  }
}

bool Route::suits_library_across() const {
  constexpr int64_t longest_faster_than_transposing = 2048;
  // cuFFT's batch has one stride, so a middle axis takes a call for each index of those before it.
  constexpr int64_t fewest_worth_a_call = int64_t{1} << 19;
  return lines.packing() == portable::Packing::complex &&
         lines.length <= longest_faster_than_transposing &&
         (outer <= 2 || lines.length * inner >= fewest_worth_a_call);
}

bool Route::try_to_split(int shared_limit) {
  constexpr int64_t longest = int64_t{1} << 22;
  if (lines.packing() != portable::Packing::complex || lines.length > longest) {
    return false;
  }
  const auto tiling_of = [&](int64_t length) {
    return LineTiling::of({lines.kind, lines.real, length, true}, shared_limit);
  };
  auto factor = static_cast<int64_t>(std::sqrt(static_cast<double>(lines.length)));
  while (lines.length % factor != 0) {
    --factor;
  }
  const std::optional<LineTiling> shorter = tiling_of(factor);
  const std::optional<LineTiling> longer = tiling_of(lines.length / factor);
  if (!shorter || !longer) {
    return false;
  }
  first = *shorter;
  second = *longer;
  return true;
}

}  // namespace skr::cuda
