#include "backends/cuda/sort/rank_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/jit/fixed_kernel.hpp"
#include "base/arithmetic.hpp"
#include "embedded/rank.inc"
#include "embedded/search.inc"

namespace skr::cuda {

std::vector<Launch> plan_launches(const RankPlan& plan, int multiprocessors,
                                  const Scratch& scratch) {
  using Selection = portable::RankArguments<void>;
  constexpr int digits = 256;
  const bool is_short = plan.length <= 32768;
  const Launch first = fixed_kernel({embedded::rank},
                                    fmt::format("RadixSelection<{}, {}>", name_of(plan.type),
                                                is_short ? 1 : RankPlan::most_ranks),
                                    digits, 4);
  const int64_t searches = plan.rows * plan.count;
  // A block's own counts have 32 bits.
  const int64_t parts =
      std::max(std::min(divide_up(int64_t{16} * multiprocessors, plan.rows), plan.length >> 14),
               1 + (plan.length >> 31));
  Selection work{};
  work.values = plan.values;
  work.length = plan.length;
  work.ranks = plan.ranks;
  work.count = divisor_of(plan.count);
  work.parts = divisor_of(parts);
  work.output = plan.output;

  std::vector<Launch> launches;
  const auto add = [&](Selection::Task task, int64_t blocks, int threads) {
    work.task = task;
    Launch& launch = launches.emplace_back(first);
    launch.blocks = blocks;
    launch.threads = threads;
    launch.arguments.add(work);
  };
  if (is_short) {
    add(Selection::starting, searches,
        static_cast<int>(std::clamp<int64_t>(power_of_two_within(plan.length / 32), 32, digits)));
    return launches;
  }
  work.searches = scratch(static_cast<size_t>(searches) * sizeof(portable::RankSearch));
  work.totals = scratch(static_cast<size_t>(searches) * digits * 8);
  add(Selection::starting, searches, 32);
  for (work.byte = size_of(plan.type); work.byte-- > 0;) {
    add(Selection::counting, plan.rows * parts, digits);
    add(Selection::narrowing, searches, 32);
  }
  return launches;
}

Launch plan_launch(const SearchPlan& plan) {
  constexpr int each = 2;
  Launch launch = fixed_kernel(
      {embedded::search}, fmt::format("BinarySearch<{}, {}>", name_of(plan.type), each), 256, 4);
  launch.blocks = divide_up(plan.count, launch.threads * each);
  launch.arguments.add(portable::SearchArguments<void>{
      plan.sorted, plan.length, plan.values, plan.count, int64_t{plan.counts_equals}, plan.output});
  return launch;
}

}  // namespace skr::cuda
