#include "backends/cuda/stencil/stencil_tile.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/arithmetic.hpp"

namespace skr::cuda {
namespace {

int tune(const char* name, int usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : usual;
}

}  // namespace

StencilTile::StencilTile(const StencilPlan& plan)
    : is_coupled(plan.shifts_along(1)),
      warps(is_coupled ? tune("T_WARPS", 16) : 1),
      rows(is_coupled ? tune("T_ROWS", 2) : 1),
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
    width = sweeps && bytes == 8 && (timing.depth > 0 || step.reads_an_operand())
                ? (is_coupled ? 2 : tune("T_WIDTH", 2))
                : width;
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
  const int words_in_flight = is_coupled ? tune("T_FLIGHT3", 16) : tune("T_FLIGHT", 12);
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
  // Of a thread's registers, which are 128 at most in a block of 512.
  const int room =
      (is_coupled ? tune("T_REGS3", 72) : tune("T_REGS", 104)) - unroll * loaded_words_ * cells;
  const int widest_halo = std::min(8 * width, tune("T_HALO", 16));
  return std::max({share(kept_words_ * cells, room), share(reach_, widest_halo), share(run_up, 24),
                   share(above + below, tune("T_HALO3", 8)), share(shared_bytes, shared_limit),
                   share(cost_, 320)});
}

}  // namespace skr::cuda
