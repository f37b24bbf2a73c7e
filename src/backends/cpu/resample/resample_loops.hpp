#pragma once

#include "plan/resample_plan.hpp"

namespace skr::cpu {

/// The most points in a row of a warp's tile, as a power of two.
constexpr int warp_side_bits = 7;
/// The loops take this many channels at a time, so their buffers need as many elements to spare.
constexpr int64_t channel_lanes = 4;

/// Points along a row of a tile, all of which its box holds.
template <class W>
struct BoxedRow {
  const W* box;
  int32_t pitch;
  int32_t channels;
  /// Point i is at start + (first + i) * step along each axis, as in Resampling::coordinate.
  double start[2];
  double step[2];
  double first;
  int32_t count;
};

/// The inner loops of resampling in W, for this CPU.
template <class W>
struct ResampleLoops {
  template <int taps>
  using Interpolate = void (*)(const BoxedRow<W>& row, const portable::SourceBox<taps>& box,
                               W* out);

  std::tuple<Interpolate<1>, Interpolate<2>, Interpolate<4>> interpolate;
  /// sums = weight * line, or += if `adds`.
  void (*weigh_line)(W* sums, const W* line, W weight, bool adds, int64_t count);
  /// Output i is the sum of `taps` pixels from firsts[i] in `line`, under its row of `weights`.
  void (*weigh_pixels)(W* out, const W* line, const int64_t* firsts, const W* weights, int64_t taps,
                       int64_t channels, int64_t count);
  /// As portable::settled.
  void (*settle)(std::byte* out, const W* values, int64_t count);
};

ResampleLoops<float> resample_loops(float working, DType output);
ResampleLoops<double> resample_loops(double working, DType output);

}  // namespace skr::cpu
