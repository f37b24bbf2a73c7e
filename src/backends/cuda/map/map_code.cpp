#include "backends/cuda/map/map_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "embedded/map.inc"
#include "embedded/map_transposed.inc"

namespace skr::cuda {
namespace {

constexpr int threads = 256;

}  // namespace

int unroll_for(const ExpressionCode& code, int positions) {
  const int64_t group_bytes = std::max<int64_t>(code.bytes_loaded(), 1) * code.width();
  const auto wanted =
      static_cast<int>(std::clamp<int64_t>(divide_up(int64_t{32}, group_bytes), 1, 8));
  return std::min(code.width() == 1 ? std::max(wanted, 2) : wanted, positions / code.width());
}

int64_t add_surround(Arguments& arguments, const std::optional<Surround>& surround) {
  if (!surround) {
    arguments.add(int64_t{0});
    return 0;
  }
  portable::Surround packed{0,
                            static_cast<int64_t>(address_of(surround->source)),
                            static_cast<int64_t>(address_of(surround->target)),
                            {}};
  int64_t end = 0;
  for (size_t i = 0; i < Surround::max_blocks; ++i) {
    Layout block = i < surround->blocks.size() ? surround->blocks[i] : Layout{{0}, {0}, 0};
    while (block.rank() < Surround::max_block_rank) {
      block.shape.insert(0, 1);
      block.strides.insert(0, 0);
    }
    packed.blocks[i].end = end += block.count();
    packed.blocks[i].offset = block.offset;
    std::ranges::copy(block.shape, packed.blocks[i].shape);
    std::ranges::copy(block.strides, packed.blocks[i].strides);
  }
  packed.thread_blocks = divide_up(end, threads);
  arguments.add(packed);
  return packed.thread_blocks;
}

MapParts parts_of(const MapPlan& plan) {
  MapParts parts;
  if (plan.surround) {
    parts.surrounding = fmt::format("u{}", plan.surround->element_bytes * 8);
  }
  return parts;
}

std::string map_source(const ExpressionCode& code, int unroll, const MapParts& parts) {
  return fmt::format(
      "{}{}{}{}{}struct Program {{\n{}"
      "  static constexpr int unroll = {};\n"
      "  using Surrounding = {};\n"
      "{}}};\n"
      "extern \"C\" __global__ void __launch_bounds__(map_threads)\n"
      "skerry_kernel(const __grid_constant__ MapArguments<Program> arguments) {{\n"
      "  {}(arguments);\n"
      "}}\n",
      ExpressionCode::prelude(), embedded::map,
      parts.tiling.empty() ? "" : embedded::map_transposed, program_start, parts.declarations,
      code.members(parts.results, parts.stores), unroll, parts.surrounding, parts.tiling,
      parts.tiling.empty() ? "map" : "map_transposed");
}

Launch start_launch(Family family, const MapPlan& plan, const ExpressionCode& code) {
  Launch launch(family);
  code.add_to_key(launch.key);
  launch.key.add(plan.surround.has_value());
  return launch;
}

int64_t runs_for(const Expression& expression) {
  const int64_t repeats = expression.shape[0];
  const int64_t each = element_count(expression.shape) / repeats;
  const bool is_shared = std::ranges::any_of(expression.operands, [&](const Operand& operand) {
    return operand.data != nullptr && operand.strides[0] == 0 && operand.strides.back() != 0 &&
           each * size_of(operand.type) > static_cast<int64_t>(2 * MiB);
  });
  // Taking turns would spread a gather over all the rows of its source at once.
  return is_shared && repeats <= 2048 && !expression.has(Step::Kind::Fetch) ? repeats : 1;
}

void cover(Launch& launch, const ExpressionCode& code, int unroll, int64_t runs,
           const std::optional<Surround>& surround) {
  const Dims shape = code.grouped_shape();
  const int64_t groups = element_count(shape);
  code.add_frame(launch.arguments, shape);
  const int64_t run_blocks = divide_up(groups, runs * threads * unroll);
  launch.arguments.add(portable::MapCover{groups, run_blocks, divisor_of(runs)});
  launch.blocks = add_surround(launch.arguments, surround) + runs * run_blocks;
}

}  // namespace skr::cuda
