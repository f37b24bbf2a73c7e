#include "backends/cuda/signal/signal_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/window/correlation_code.hpp"
#include "backends/cuda/window/formula_code.hpp"
#include "embedded/correlate_signal.inc"

namespace skr::cuda {
namespace {

constexpr int signal_threads = 256;

int run_of(DType type) { return size_of(type) == 4 ? 15 : 7; }

TileGrid stretches_of(const CorrelationPlan& plan) {
  return {plan, 1, int64_t{signal_threads} * run_of(plan.type)};
}

}  // namespace

bool suits_signal(const CorrelationPlan& plan) {
  return plan.method == CorrelationPlan::Method::Direct && plan.mask.rows == 1 && plan.top == 0 &&
         plan.output.rows <= std::min<int64_t>(plan.image.rows, 16) && plan.output.columns >= 1024;
}

Launch plan_signal(const WindowPlan& window) {
  const CorrelationPlan& plan = window.core;
  // No mask on the host is longer.
  const int64_t parameter_taps =
      plan.mask_on_host ? 2 * CorrelationPlan::largest_separable_mask : 0;
  Launch launch(Family::Signal);
  launch.key.add(plan.type, parameter_taps);
  const FormulaCode formulas(window);
  formulas.add_to_key(launch.key);
  launch.source = [type = plan.type, parameter_taps, formulas] {
    return fmt::format(
        "{}struct Tiling {{\n"
        "  using Before = Producer;\n"
        "  using After = Consumer;\n"
        "  using T = {};\n"
        "  static constexpr int threads = {}, run = {}, parameter_taps = {};\n"
        "}};\n"
        "using Program = SignalCorrelation<Tiling>;\n{}",
        formulas.source_around(embedded::correlate_signal), working_type(type), signal_threads,
        run_of(type), parameter_taps, entry_point("compute", "Program::threads, 4"));
  };
  const TileGrid grid = stretches_of(plan);
  launch.threads = signal_threads;
  launch.blocks = grid.count;
  launch.arguments.add(argument_for(plan, grid));
  formulas.add_frames(launch.arguments);
  std::byte* weights = launch.arguments.add_bytes(
      static_cast<size_t>(std::max<int64_t>(parameter_taps, 1) * size_of(plan.type)));
  if (plan.mask_on_host) {
    plan.pack(plan.mask, weights);
  }
  return launch;
}

double signal_cost(const CorrelationPlan& plan) {
  const TileGrid grid = stretches_of(plan);
  // Too few blocks to fill the GPU take as long as enough would.
  const auto outputs = static_cast<double>(std::max<int64_t>(grid.count * grid.columns, 1 << 19));
  const auto taps = static_cast<double>(std::max<int64_t>(plan.mask.columns, 48));
  return 4 + outputs * taps * static_cast<double>(size_of(plan.type)) * 1.1e-8;
}

}  // namespace skr::cuda
