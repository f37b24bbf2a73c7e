#include "backends/cuda/map_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cuda/expression_code.hpp"
#include "base/arithmetic.hpp"
#include "embedded/map.inc"
#include "embedded/map_transposed.inc"

namespace skr::cuda {
namespace {

constexpr int threads = 256;

/// Enough groups to put 32 bytes in flight for each thread.
int unroll_for(const ExpressionCode& code, int positions) {
  const int64_t group_bytes = std::max<int64_t>(code.bytes_loaded(), 1) * code.width();
  const auto wanted =
      static_cast<int>(std::clamp<int64_t>(divide_up(int64_t{32}, group_bytes), 1, 8));
  return std::min(code.width() == 1 ? std::max(wanted, 2) : wanted, positions / code.width());
}

/// Returns how many thread blocks copy it.
int64_t add_surround(Arguments& arguments, const std::optional<Surround>& surround) {
  if (!surround) {
    arguments.add(int64_t{0});
    return 0;
  }
  int64_t total = 0;
  for (const Layout& block : surround->blocks) {
    total += block.count();
  }
  arguments.add(divide_up(total, threads));
  arguments.add(surround->source);
  arguments.add(surround->target);
  int64_t end = 0;
  for (size_t i = 0; i < Surround::max_blocks; ++i) {
    Layout block = i < surround->blocks.size() ? surround->blocks[i] : Layout{{0}, {0}, 0};
    while (block.rank() < Surround::max_block_rank) {
      block.shape.insert(0, 1);
      block.strides.insert(0, 0);
    }
    arguments.add(end += block.count());
    arguments.add(block.offset);
    for (const Dims& dims : {block.shape, block.strides}) {
      for (const int64_t value : dims) {
        arguments.add(value);
      }
    }
  }
  return divide_up(total, threads);
}

/// The parts of a Program that differ between the kinds of map.
struct Parts {
  SmallVector<uint16_t, 2> results;
  std::string stores;
  std::string surrounding = "void";
  /// Not empty for a transposed map.
  std::string tiling;
  /// What goes before the Program.
  std::string declarations;
};

Parts parts_of(const MapPlan& plan, const ExpressionCode& code) {
  Parts parts;
  for (const auto [step, operand] : plan.stores) {
    parts.stores += fmt::format("    put(out.y{}, frame.operands[{}], {}, at);\n",
                                parts.results.size(), operand, code.offset(operand));
    parts.results.push_back(step);
  }
  if (plan.surround) {
    parts.surrounding = fmt::format("u{}", plan.surround->element_bytes * 8);
  }
  return parts;
}

std::string source(const ExpressionCode& code, int unroll, const Parts& parts) {
  return fmt::format(
      "{}{}{}{}{}struct Program {{\n{}"
      "  static void store(const Outputs& out, const Frame& frame, const Position& at) {{\n{}  }}\n"
      "  static constexpr int unroll = {};\n"
      "  using Surrounding = {};\n"
      "{}}};\n"
      "extern \"C\" __global__ void __launch_bounds__(map_threads)\n"
      "skerry_kernel(const __grid_constant__ MapArguments<Program> arguments) {{\n"
      "  {}(arguments);\n"
      "}}\n",
      ExpressionCode::prelude(), embedded::map,
      parts.tiling.empty() ? "" : embedded::map_transposed, program_start, parts.declarations,
      code.members(parts.results), parts.stores, unroll, parts.surrounding, parts.tiling,
      parts.tiling.empty() ? "map" : "map_transposed");
}

Parts parts_of(const CustomPlan& plan, const ExpressionCode& code) {
  const Expression& expression = plan.expression;
  Parts parts;
  std::string parameters;
  std::string values;
  for (size_t i = 0; i < plan.values.size(); ++i) {
    const char* comma = i == 0 ? "" : ", ";
    parameters += fmt::format("{}{} {}", comma, name_of(expression.steps[plan.values[i]].type),
                              plan.parameters[i]);
    values += fmt::format("{}out.y{}.lane[i]", comma, i);
    parts.results.push_back(plan.values[i]);
  }
  const size_t target = expression.operands.size() - 1;
  parts.declarations = fmt::format(
      "using T = {};\n"
      "inline auto skerry_custom({}) {{ return (\n"
      "#line 1 \"expression\"\n{}\n); }}\n",
      name_of(expression.operands[target].type), parameters, plan.text);
  parts.stores = fmt::format(
      "    Lanes<T, width> y;\n"
      "#pragma unroll\n"
      "    for (int i = 0; i < width; ++i) y.lane[i] = cast<T>(skerry_custom({}));\n"
      "    put(y, frame.operands[{}], {}, at);\n",
      values, target, code.offset(target));
  return parts;
}

Launch start_launch(char family, const MapPlan& plan, const ExpressionCode& code) {
  Launch launch(family);
  code.add_to_key(launch.key);
  launch.key.add(plan.surround.has_value(), plan.stores.size());
  for (const MapPlan::Store& store : plan.stores) {
    launch.key.add(store);
  }
  return launch;
}

/// How many runs of blocks take turns. Where a large operand repeats along the first axis, one run
/// for each repeat lets them share it while it is still in cache.
int64_t runs_for(const Expression& expression) {
  const int64_t repeats = expression.shape[0];
  const int64_t each = element_count(expression.shape) / repeats;
  const bool is_shared = std::ranges::any_of(expression.operands, [&](const Operand& operand) {
    return operand.data != nullptr && operand.strides[0] == 0 && operand.strides.back() != 0 &&
           each * size_of(operand.type) > static_cast<int64_t>(2 * MiB);
  });
  return is_shared && repeats <= 2048 ? repeats : 1;
}

void cover(Launch& launch, const ExpressionCode& code, int unroll, int64_t runs,
           const std::optional<Surround>& surround) {
  const Dims shape = code.grouped_shape();
  const int64_t groups = element_count(shape);
  code.add_frame(launch.arguments, shape);
  const int64_t run_blocks = divide_up(groups, runs * threads * unroll);
  launch.arguments.add(groups, run_blocks);
  add_divisor(launch.arguments, runs, false);
  launch.blocks = add_surround(launch.arguments, surround) + runs * run_blocks;
}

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
                                              widest == 8 || area == 1024 ? 32 : 64));
    columns = area / rows;
    if (expression.shape.back() <= 32 && expression.shape[axis] > rows) {
      columns = 32;
      rows = area / columns;
    }
  }

  std::string members(const Expression& expression, const ExpressionCode& code) const {
    std::string tiles;
    std::string stages;
    std::string loads;
    for (const uint16_t i : code.inputs()) {
      if (i >= 32 || (staged >> i & 1) == 0) {
        loads += code.load(i);
        continue;
      }
      // The padding spreads a column over the banks.
      const std::string_view type = name_of(expression.operands[i].type);
      tiles +=
          fmt::format(" {} x{}[tile_rows][tile_columns + {}];", type, i, std::max(32 / rows, 1));
      stages += fmt::format(
          "    tiles.x{0}[row][column] = *element<{1}>(frame.operands[{0}].origin, {2});\n", i,
          type, code.offset(i));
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

Launch plan_transposed(const MapPlan& plan, size_t axis) {
  const ExpressionCode code(plan.expression, 1, false);
  const Transposition tile(plan.expression, axis);
  Launch launch = start_launch('t', plan, code);
  launch.key.add(tile);
  launch.source = [&plan, code, tile] {
    Parts parts = parts_of(plan, code);
    parts.tiling = tile.members(plan.expression, code);
    return source(code, std::min(most_copies(plan.expression), 4), parts);
  };
  Dims tiles = plan.expression.shape;
  tiles[axis] = divide_up(tiles[axis], tile.rows);
  tiles.back() = divide_up(tiles.back(), tile.columns);
  code.add_frame(launch.arguments, tiles);
  launch.arguments.add(plan.expression.shape[axis], int64_t{0});
  add_divisor(launch.arguments, 1, false);
  launch.blocks = add_surround(launch.arguments, plan.surround) + element_count(tiles);
  return launch;
}

}  // namespace

Launch plan_launch(const MapPlan& plan) {
  constexpr int64_t fewest_worth_tiling = 4096;
  if (const std::optional<size_t> axis = plan.transposed_axis(2);
      axis && plan.expression.shape[*axis] * plan.expression.shape.back() >= fewest_worth_tiling) {
    return plan_transposed(plan, *axis);
  }
  // Lanes past a ragged end are computed too, and would fetch from anywhere.
  const bool fetches = plan.expression.steps.back().kind == Step::Kind::Fetch;
  const int copies = most_copies(plan.expression);
  const ExpressionCode code(plan.expression, copies, !fetches);
  const int unroll = unroll_for(code, copies);
  Launch launch = start_launch('m', plan, code);
  launch.source = [&plan, code, unroll] { return source(code, unroll, parts_of(plan, code)); };
  cover(launch, code, unroll, runs_for(plan.expression), plan.surround);
  return launch;
}

Launch plan_launch(const ScatterPlan& plan) {
  // The target's address travels as one more scalar.
  auto expression = std::make_shared<Expression>(plan.expression);
  expression->scalars.push_back(address_of(plan.target));
  const ExpressionCode code(*expression, 1, false);
  const int unroll = std::min(most_copies(*expression), 4);
  Launch launch('x');
  code.add_to_key(launch.key);
  launch.key.add(plan.value, plan.offset, plan.wanted);
  launch.source = [&plan, expression, code, unroll] {
    Parts parts;
    parts.results = {plan.value, plan.offset, plan.wanted};
    parts.stores = fmt::format(
        "    if (out.y2.lane[0]) *element<{}>(frame.scalars[{}], out.y1.lane[0]) = "
        "out.y0.lane[0];\n",
        name_of(expression->steps[plan.value].type), expression->scalars.size() - 1);
    return source(code, unroll, parts);
  };
  cover(launch, code, unroll, 1, std::nullopt);
  return launch;
}

Launch plan_launch(const CustomPlan& plan) {
  const int copies = std::min(most_copies(plan.expression), 4);
  const ExpressionCode code(plan.expression, copies, true);
  const int unroll = unroll_for(code, copies);
  Launch launch('u');
  code.add_to_key(launch.key);
  launch.key.add(plan.expression.operands.back().type, plan.values.size());
  for (size_t i = 0; i < plan.values.size(); ++i) {
    launch.key.add(plan.values[i]);
    launch.key.add_text(plan.parameters[i]);
  }
  launch.key.add_text(plan.text);
  launch.source = [&plan, code, unroll] { return source(code, unroll, parts_of(plan, code)); };
  cover(launch, code, unroll, runs_for(plan.expression), std::nullopt);
  return launch;
}

}  // namespace skr::cuda
