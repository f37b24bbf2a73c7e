#include "backends/cuda/sort/sort_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "embedded/arguments.inc"
#include "embedded/numbers.inc"
#include "embedded/sort.inc"
#include "embedded/sort_key.inc"

namespace skr::cuda {
namespace {

constexpr int threads = 512;
constexpr int64_t tile = 2048;

std::string source(DType type, bool long_rows) {
  return fmt::format(
      "{}{}{}{}{}using Program = Sort<{}, {}>;\n"
      "extern \"C\" __global__ void __launch_bounds__(sort_threads)\n"
      "skerry_kernel(const __grid_constant__ Program::Arguments arguments) {{\n"
      "  Program::run(arguments);\n"
      "}}\n",
      embedded::numbers, embedded::arguments, embedded::sort_key, embedded::sort, program_start,
      name_of(type), long_rows ? "u64" : "u32");
}

}  // namespace

std::vector<Launch> plan_launches(const SortPlan& plan, const Scratch& scratch) {
  const bool long_rows = plan.length >> 31 != 0;
  const int64_t pair_bytes = long_rows || size_of(plan.type) == 8 ? 16 : 8;
  std::array<std::byte*, 2> pairs{};
  std::vector<Launch> launches;
  bool last = false;
  for (int64_t run = std::min(power_of_two_within(2 * plan.length - 1), tile); !last; run *= 2) {
    last = run >= plan.length;
    std::swap(pairs[0], pairs[1]);
    if (!last && pairs[1] == nullptr) {
      pairs[1] = scratch(plan.rows * plan.length * pair_bytes);
    }
    Launch& launch = launches.emplace_back('o');
    launch.key.add(plan.type, long_rows);
    launch.source = [=] { return source(plan.type, long_rows); };
    launch.threads = threads;
    launch.blocks =
        divide_up(plan.rows, std::max<int64_t>(tile / run, 1)) * divide_up(plan.length, tile);
    launch.arguments.add(
        portable::SortArguments<void, void>{.values = plan.values,
                                            .rows = plan.rows,
                                            .length = plan.length,
                                            .run = run,
                                            .from = pairs[0],
                                            .to = last ? nullptr : pairs[1],
                                            .sorted = plan.gives_indices ? nullptr : plan.output,
                                            .indices = plan.gives_indices ? plan.output : nullptr});
  }
  return launches;
}

}  // namespace skr::cuda
