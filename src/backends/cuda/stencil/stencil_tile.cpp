#include "backends/cuda/stencil/stencil_tile.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace skr::cuda {
namespace {

/// The words of each thread's loads to have in flight.
constexpr int words_in_flight = 12;
/// The registers for those and for kept planes. In a block of 512, a thread has 128 in all.
constexpr int lone_registers = 104;
constexpr int coupled_registers = 72;
/// The halo, both sides together. Beyond these, computing it costs more than another step saves.
constexpr int most_halo_columns = 16;
constexpr int most_halo_rows = 8;
constexpr int most_run_up = 24;
constexpr int most_cost = 320;

}  // namespace

StencilTile::StencilTile(const StencilPlan& plan)
    : is_coupled(plan.shifts_along(1)),
      warps(is_coupled ? 16 : 1),
      rows(is_coupled ? 2 : 1),
      width(4),
      above(plan.halo(1).first),
      below(plan.halo(1).second),
      run_up(plan.run_up()),
      reach_(plan.halo(2).first + plan.halo(2).second),
      cost_(plan.expression.cost()) {
  const Expression& expression = plan.expression;
  const bool sweeps = expression.shape[0] > 1;
  int traded_bytes = 0;
  for (size_t i = 0; i < expression.steps.size(); ++i) {
    const Step& step = expression.steps[i];
    const StencilPlan::Timing& timing = plan.timings[i];
    const auto bytes = static_cast<int>(size_of(step.type));
    if (!timing.is_live || step.kind == Step::Kind::Scalar) {
      continue;
    }
    kept_words_ += timing.depth * divide_up(bytes, 4);
    loaded_words_ += step.reads_an_operand() ? divide_up(bytes, 4) : 0;
    width = sweeps && bytes >= 8 && (timing.depth > 0 || step.reads_an_operand()) ? 2 : width;
    if (step.kind == Step::Kind::Shift && step.arguments[1] == 1 &&
        std::ranges::find(traded, timing.taps[0]) == traded.end()) {
      traded.push_back(timing.taps[0]);
      traded_bytes += bytes;
    }
  }
  const auto set_width = [&](int columns) {
    width = columns;
    left = round_up(plan.halo(2).first, width);
    right = round_up(plan.halo(2).second, width);
  };
  set_width(width);
  while (width > 1 && 16 * width >= expression.shape[2] + left + right) {
    set_width(width / 2);
  }
  shared_bytes = 2 * warps * rows * 32 * width * traded_bytes;
  if (sweeps && cost_ < 256) {
    unroll =
        std::clamp(divide_up(words_in_flight, std::max(loaded_words_, 1) * rows * width), 1, 4);
  }
}

double StencilTile::strain(int shared_limit) const {
  const auto share = [](int amount, int most) {
    return amount / static_cast<double>(std::max(most, 1));
  };
  const int cells = rows * width;
  const int room =
      (is_coupled ? coupled_registers : lone_registers) - unroll * loaded_words_ * cells;
  const int widest_halo = std::min(8 * width, most_halo_columns);
  return std::max({share(kept_words_ * cells, room), share(reach_, widest_halo),
                   share(run_up, most_run_up), share(above + below, most_halo_rows),
                   share(shared_bytes, shared_limit), share(cost_, most_cost)});
}

}  // namespace skr::cuda
