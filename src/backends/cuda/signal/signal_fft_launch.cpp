#include "backends/cuda/signal/signal_fft_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/window/fft_launch.hpp"
#include "base/arithmetic.hpp"
#include "embedded/signal_fft.inc"
#include "plan/portable/census.hpp"

namespace skr::cuda {
namespace {

struct SignalTiling {
  DType type;
  FftTiling::Radices radices;
  int resident;  ///< blocks on a multiprocessor, which limits the registers

  /// In complex numbers. A stretch has twice as many samples.
  int64_t length() const { return FftTiling::length(radices); }
  int threads() const { return radices[1] * radices[2]; }
  int64_t shared_bytes() const { return (length() + length() / radices[2]) * 2 * size_of(type); }
  TileGrid grid(const CorrelationPlan& plan) const {
    return {plan, 1, 2 * length() - plan.mask.columns + 1};
  }
};

/// The shorter transform is quicker for each sample, until a quarter of its samples are overlap.
SignalTiling signal_tiling(DType type, int64_t taps, int shared_limit) {
  const bool is_wide = type == DType::F64;
  const SignalTiling shorter{type, {16, 16, is_wide ? 8 : 16}, 4};
  const SignalTiling longer{type, {is_wide ? 16 : 32, 16, 16}, 2};
  constexpr int other_shared_bytes = 2048;
  return 2 * taps > shorter.length() && longer.shared_bytes() + other_shared_bytes <= shared_limit
             ? longer
             : shorter;
}

Launch signal_kernel(const SignalTiling& tiling, bool prepares) {
  Launch launch(Family::SignalFft);
  launch.key.add(tiling.type, tiling.radices, prepares);
  launch.threads = tiling.threads();
  launch.shared_bytes = tiling.shared_bytes();
  launch.source = [=] {
    return fmt::format(
        "{}{}namespace skr::portable {{\nusing T = {};\n{}}}"
        "{}struct Tiling {{\n"
        "  using T = {};\n{}"
        "  static constexpr int threads = {};\n"
        "}};\n"
        "using Program = SignalFft<Tiling>;\n{}",
        fft_prelude(), embedded::signal_fft, name_of(tiling.type),
        twiddle_table("twiddles_along", tiling.radices, true), program_start, name_of(tiling.type),
        stages_of("Along", tiling.radices, true, "twiddles_along"), tiling.threads(),
        entry_point(prepares ? "prepare" : "compute",
                    fmt::format("{}, {}", tiling.threads(), prepares ? 1 : tiling.resident)));
  };
  return launch;
}

}  // namespace

int64_t longest_signal_mask(DType type, int shared_limit) {
  return signal_tiling(type, INT32_MAX, shared_limit).length();
}

std::vector<Launch> plan_signal_fft(const CorrelationPlan& plan, int shared_limit,
                                    const Scratch& scratch) {
  const SignalTiling tiling = signal_tiling(plan.type, plan.mask.columns, shared_limit);
  const TileGrid grid = tiling.grid(plan);
  const auto bytes = static_cast<size_t>(tiling.length() * size_of(plan.type));
  const portable::SignalFftArguments<uint64_t> arguments{
      argument_for(plan, grid), scratch(2 * bytes), scratch(bytes),
      scratch(sizeof(portable::MaskSurvey<double>))};
  std::vector<Launch> launches;
  for (const bool prepares : {true, false}) {
    Launch& launch = launches.emplace_back(signal_kernel(tiling, prepares));
    launch.blocks = prepares ? 1 : grid.count;
    launch.arguments.add(arguments);
  }
  return launches;
}

double signal_fft_cost(const CorrelationPlan& plan, int shared_limit) {
  const SignalTiling tiling = signal_tiling(plan.type, plan.mask.columns, shared_limit);
  const auto samples = static_cast<double>(tiling.grid(plan).count * 2 * tiling.length());
  return 20 + samples * static_cast<double>(size_of(plan.type)) * 1e-6;
}

}  // namespace skr::cuda
