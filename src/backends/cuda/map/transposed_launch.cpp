#include "backends/cuda/map/transposed_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/arithmetic.hpp"

namespace skr::cuda {
namespace {

/// The tile of a transposed map, whose rows run along the axis `across`.
struct Transposition {
  Transposition(const Expression& expression, size_t axis) : across(static_cast<int>(axis)) {
    int64_t widest = 1;
    int64_t bytes = 0;
    for (size_t i = 0; i < std::min<size_t>(expression.operands.size(), 32); ++i) {
      const Operand& operand = expression.operands[i];
      const bool transposed = operand.data != nullptr && std::abs(operand.strides[axis]) == 1 &&
                              std::abs(operand.strides.back()) > 1;
      if (transposed && bytes + size_of(operand.type) <= 24) {
        staged |= 1U << i;
        bytes += size_of(operand.type);
        widest = std::max(widest, size_of(operand.type));
      }
    }
    const int area = bytes <= 4 ? 4096 : bytes <= 8 ? 2048 : 1024;
    rows = static_cast<int>(std::min<int64_t>(power_of_two_within(2 * expression.shape[axis] - 1),
                                              widest >= 8 || area == 1024 ? 32 : 64));
    columns = area / rows;
    if (expression.shape.back() <= 32 && expression.shape[axis] > rows) {
      columns = 32;
      rows = area / columns;
    }
  }

  std::string members(const Expression& expression, const ExpressionCode& code) const {
    std::string tiles;
    std::string stages;
    std::string loads = code.box_tests();
    for (const Step& step : expression.steps) {
      if (!step.reads_an_operand()) {
        continue;
      }
      const uint16_t i = step.arguments[0];
      if (i >= 32 || (staged >> i & 1) == 0) {
        loads += code.load(step);
        continue;
      }
      // The padding spreads a column over the banks.
      const std::string_view type = name_of(expression.operands[i].type);
      tiles +=
          fmt::format(" {} x{}[tile_rows][tile_columns + {}];", type, i, std::max(32 / rows, 1));
      stages += fmt::format(
          "    {3}tiles.x{0}[row][column] = *element<{1}>(frame.operands[{0}].origin, {2});\n", i,
          type, code.offset(i),
          step.box != 0 ? fmt::format("if ({}) ", code.box_test(step.box)) : "");
      loads += fmt::format("    in.x{0}.lane[0] = tiles.x{0}[row][column];\n", i);
    }
    return fmt::format(
        "  static constexpr int across = {0}, tile_rows = {1}, tile_columns = {2};\n"
        "  struct Tiles {{{3} }};\n"
        "  static void stage(Tiles& tiles, {6}) {{\n{4}  }}\n"
        "  static void load_staged(Inputs& in, const Tiles& tiles, {6}) {{\n{5}  }}\n",
        across, rows, columns, tiles, stages, loads,
        "const Frame& frame, const Position& at, int row, int column");
  }

  int across;
  int rows;
  int columns;
  unsigned staged = 0;  ///< a bit for each operand that goes through shared memory
};

}  // namespace

Launch plan_transposed(const MapPlan& plan, size_t axis) {
  const ExpressionCode code(plan.expression, 1, false);
  const Transposition tile(plan.expression, axis);
  Launch launch = start_launch(Family::TransposedMap, plan, code);
  launch.key.add(tile);
  launch.source = [&plan, code, tile] {
    MapParts parts = parts_of(plan);
    parts.tiling = tile.members(plan.expression, code);
    return map_source(code, std::min(most_copies(plan.expression), 4), parts);
  };
  Dims tiles = plan.expression.shape;
  tiles[axis] = divide_up(tiles[axis], tile.rows);
  tiles.back() = divide_up(tiles.back(), tile.columns);
  code.add_frame(launch.arguments, tiles);
  launch.arguments.add(portable::MapCover{plan.expression.shape[axis], 0, divisor_of(1)});
  launch.blocks = add_surround(launch.arguments, plan.surround) + element_count(tiles);
  return launch;
}

}  // namespace skr::cuda
