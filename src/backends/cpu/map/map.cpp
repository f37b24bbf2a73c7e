#include <algorithm>
#include <cstring>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/interpreter.hpp"
#include "backends/cpu/select/row_moves.hpp"
#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

void copy_surround(const Surround& surround) {
  for (const Layout& block : surround.blocks) {
    Dims run(block.rank(), 1);
    run.back() = std::min<int64_t>(block.shape.back(), 1 << 16);
    const Tiling runs(block.shape, run);
    parallel_for(runs.count(), (1 << 17) / run.back(), [&](int64_t begin, int64_t end) {
      for (Tile tile = runs.at(begin); begin++ < end; runs.advance(tile)) {
        const int64_t at = (block.offset + tile.offset(block.strides)) * surround.element_bytes;
        std::memcpy(surround.target + at, surround.source + at,
                    static_cast<size_t>(tile.count * surround.element_bytes));
      }
    });
  }
}

/// Whether the expression only moves elements to one place, as a copy, a join or a pad does.
bool only_moves(const Expression& expression) {
  return expression.stores.size() == 1 &&
         std::ranges::all_of(expression.steps, [](const Step& step) {
           return step.kind == Step::Kind::Load || step.kind == Step::Kind::Scalar ||
                  step.kind == Step::Kind::Choose;
         });
}

/// Runs such an expression with no registers: each region goes straight from its source.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the steps of one pass
void move_region(const Expression& expression, uint16_t value, const Tile& region) {
  const Step& step = expression.steps[value];
  if (step.kind == Step::Kind::Choose) {
    const auto taking = [&](uint16_t chosen) {
      return [&, chosen](const Dims& origin, const Dims& extent) {
        Tile part{origin, extent};
        std::ranges::transform(origin, region.origin, part.origin.begin(), std::plus());
        move_region(expression, chosen, part);
      };
    };
    Overlap overlap;
    if (step.arguments[2] != 0) {
      overlap.find(region, expression.box(step.arguments[2]));
    }
    if (overlap.is_whole() || overlap.is_empty()) {
      return move_region(expression, step.arguments[overlap.is_whole() ? 0 : 1], region);
    }
    overlap.with_inside(taking(step.arguments[0]));
    return overlap.for_each_outside(region, taking(step.arguments[1]));
  }
  const Operand& target = expression.operands[expression.stores[0].operand];
  const int64_t bytes = size_of(target.type);
  std::byte* to = displaced(target.data, region.offset(target.strides) * bytes);
  if (step.kind == Step::Kind::Scalar) {
    alignas(uint64_t) std::array<std::byte, sizeof(ScalarBits)> element{};
    fill(element.data(), 1, step.type, expression.bits_of(step));
    return copy_box(to, target.strides, element.data(), Dims(region.extent.size(), 0),
                    region.extent, bytes);
  }
  const Operand& source = expression.operands[step.arguments[0]];
  copy_box(to, target.strides, displaced(source.data, region.offset(source.strides) * bytes),
           source.strides, region.extent, bytes);
}

}  // namespace

void CpuBackend::run(const MapPlan& plan, Stream& /*stream*/) {
  if (plan.surround) {
    copy_surround(*plan.surround);
  }
  const Expression& expression = plan.expression;
  if (try_to_gather_rows(expression)) {
    return;
  }
  const std::optional<size_t> across = plan.transposed_axis(16);
  const bool moves = !across && only_moves(expression);
  const int64_t capacity = moves || across ? 4 * tile_capacity * 8 / widest_value(expression)
                                           : tile_capacity_for(expression);
  const Tiling tiling(expression.shape, Tiling::best_extent(expression.shape, across, capacity));
  const int64_t elements = element_count(tiling.extent());
  const int64_t grain = divide_up(tiles_per_task(expression) * tile_capacity, elements);
  parallel_for(tiling.count(), grain, [&](int64_t begin, int64_t end) {
    if (moves) {
      for (Tile tile = tiling.at(begin); begin++ < end; tiling.advance(tile)) {
        move_region(expression, expression.stores[0].step, tile);
      }
      return;
    }
    Interpreter interpreter(expression, {}, elements);
    for (Tile tile = tiling.at(begin); begin++ < end; tiling.advance(tile)) {
      interpreter.run(tile);
    }
  });
}

}  // namespace skr::cpu
