#include "plan/map_plan.hpp"

#include <algorithm>
#include <cstdlib>

namespace skr {

std::optional<std::vector<Layout>> blocks_around(const Layout& view, int64_t count) {
  Layout axes;
  for (const int64_t axis : memory_order(view.strides)) {
    if (const int64_t extent = view.shape[static_cast<size_t>(axis)]; extent > 1) {
      axes.shape.push_back(extent);
      axes.strides.push_back(std::abs(view.strides[static_cast<size_t>(axis)]));
    }
  }
  const int64_t first = view.lowest();
  const int64_t end = view.highest() + 1;
  std::vector<Layout> blocks{{{first}, {1}, 0}, {{count - end}, {1}, end}};
  // From the finest axis up: the gaps between consecutive items along it.
  for (int64_t span = 1; axes.rank() > 0; axes.shape.pop_back(), axes.strides.pop_back()) {
    Layout gaps{axes.shape, axes.strides, first + span};
    --gaps.shape.back();
    gaps.shape.push_back(axes.strides.back() - span);
    gaps.strides.push_back(1);
    blocks.push_back(gaps);
    span += (axes.shape.back() - 1) * axes.strides.back();
  }
  std::erase_if(blocks, [](const Layout& block) { return block.count() == 0; });
  const bool fits =
      blocks.size() <= Surround::max_blocks && std::ranges::all_of(blocks, [](const Layout& block) {
        return block.rank() <= Surround::max_block_rank;
      });
  return fits ? std::optional(blocks) : std::nullopt;
}

void MapPlan::prepare() {
  const Dims& strides = expression.operands[expression.stores[0].operand].strides;
  if (!std::ranges::is_sorted(strides, std::greater())) {
    expression.permute(memory_order(strides));
  }
  expression.simplify();
}

std::optional<size_t> MapPlan::transposed_axis(int64_t shortest) const {
  constexpr int64_t shortest_last_axis = 16;
  const Dims& shape = expression.shape;
  for (const Operand& operand : expression.operands) {
    if (operand.data == nullptr || std::abs(operand.strides.back()) <= 1 ||
        shape.back() < shortest_last_axis) {
      continue;
    }
    for (size_t axis = 0; axis + 1 < shape.size(); ++axis) {
      if (std::abs(operand.strides[axis]) == 1 && shape[axis] >= shortest) {
        return axis;
      }
    }
  }
  return std::nullopt;
}

}  // namespace skr
