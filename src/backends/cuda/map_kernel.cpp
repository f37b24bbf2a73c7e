#include "backends/cuda/map_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "backends/cuda/expression_code.hpp"
#include "base/arithmetic.hpp"
#include "embedded/map.inc"

namespace skr::cuda {
namespace {

constexpr int threads = 256;

/// The most positions for a thread to take: each is another copy of the expression to compile.
int most_positions(const Expression& expression) {
  const int cost = expression.cost();
  if (cost > 128) {
    return 1;
  }
  return cost > 24 ? 4 : 16;
}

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

std::string source(const MapPlan& plan, const ExpressionCode& code, int unroll) {
  SmallVector<uint16_t, 2> results;
  std::string stores;
  for (const auto [step, operand] : plan.stores) {
    stores += fmt::format("    put(out.y{}, frame.operands[{}], {}, at);\n", results.size(),
                          operand, code.offset(operand));
    results.push_back(step);
  }
  return fmt::format(
      "{}{}using namespace skr::portable;\n"
      "struct Program {{\n{}"
      "  static void store(const Outputs& out, const Frame& frame, const Position& at) {{\n{}  }}\n"
      "  static constexpr int unroll = {};\n"
      "  using Surrounding = {};\n"
      "}};\n"
      "extern \"C\" __global__ void __launch_bounds__(map_threads)\n"
      "skerry_kernel(const __grid_constant__ MapArguments<Program> arguments) {{ map(arguments); "
      "}}\n",
      ExpressionCode::prelude(), embedded::map, code.members(results), stores, unroll,
      plan.surround ? fmt::format("u{}", plan.surround->element_bytes * 8) : "void");
}

}  // namespace

Launch plan_launch(const MapPlan& plan) {
  const int positions = most_positions(plan.expression);
  const ExpressionCode code(plan.expression, positions, true);
  const int unroll = unroll_for(code, positions);

  Launch launch('m');
  code.add_to_key(launch.key);
  launch.key.add(plan.surround.has_value());
  for (const MapPlan::Store& store : plan.stores) {
    launch.key.add(store);
  }
  launch.source = [&plan, code, unroll] { return source(plan, code, unroll); };

  const Dims shape = code.grouped_shape();
  const int64_t groups = element_count(shape);
  code.add_frame(launch.arguments, shape);
  launch.arguments.add(groups);
  launch.threads = threads;
  launch.blocks =
      add_surround(launch.arguments, plan.surround) + divide_up(groups, threads * unroll);
  return launch;
}

}  // namespace skr::cuda
