#include "backends/cuda/select/tally_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/jit/fixed_kernel.hpp"
#include "backends/cuda/sort/sort_launch.hpp"
#include "base/arithmetic.hpp"
#include "embedded/tally.inc"

namespace skr::cuda {
namespace {

using Tally = portable::TallyArguments<void, void>;

constexpr int64_t most_tabled_bins = 4096;

class TallyPlanner {
 public:
  TallyPlanner(const TallyPlan& plan, const Scratch& scratch) : plan_(plan), scratch_(scratch) {
    work_.indices = plan.indices;
    work_.count = divisor_of(plan.count, true);
    work_.bins = plan.bins;
    work_.outer = plan.outer;
    work_.inner = divisor_of(plan.inner, true);
    work_.values = plan.values;
    work_.totals = plan.totals;
  }

  void by_counting(int multiprocessors) {
    const int64_t capacity = plan_.bins <= 2048 ? 2048 : 12288;
    const int64_t worthwhile = plan_.count / std::max<int64_t>(4 * capacity, 16384);
    // A block's own counts have 32 bits.
    const int64_t blocks =
        std::max(std::min(worthwhile, int64_t{4} * multiprocessors), 1 + (plan_.count >> 31));
    add(fmt::format("Counting<{}, {}>", name_of(plan_.index_type), capacity), Tally::finishing,
        blocks * 512, 512);
  }

  void by_atomics() {
    add(fmt::format("AtomicTally<{}, u{}>", name_of(plan_.index_type), 8 * size_of(plan_.type)),
        Tally::finishing, plan_.outer * plan_.count * plan_.inner);
  }

  void by_tables() {
    const int64_t capacity = plan_.bins <= 512 ? 512 : plan_.bins <= 1536 ? 1536 : most_tabled_bins;
    const int64_t tables = std::clamp<int64_t>(plan_.count / std::max<int64_t>(4 * plan_.bins, 512),
                                               1, (int64_t{1} << 21) / capacity);
    work_.pieces = divisor_of(tables);
    work_.sums = room(tables * plan_.bins, 8);
    const std::string program = program_for("TableTally", std::to_string(capacity));
    add(program, Tally::summing, tables * 32, 32);
    add(program, Tally::finishing, plan_.bins * 32, 32);
  }

  void by_sorting() {
    // One more key stands for the indices that are skipped.
    const DType key = plan_.bins >> 8 == 0    ? DType::U8
                      : plan_.bins >> 16 == 0 ? DType::U16
                      : plan_.bins >> 32 == 0 ? DType::U32
                                              : DType::U64;
    const std::string program = program_for("SortedTally", name_of(key));
    std::byte* keys = room(plan_.count, size_of(key));
    std::byte* order = room(plan_.count, 8);
    work_.keys = keys;
    work_.order = order;
    work_.sorted = room(plan_.count, size_of(key));
    add(program, Tally::keying, plan_.count);
    std::ranges::move(plan_launches(SortPlan{key, 1, plan_.count, keys, true, order}, scratch_),
                      std::back_inserter(launches));
    add(program, Tally::ordering, plan_.count);

    const int64_t columns = plan_.outer * plan_.inner;
    const auto stretches = [&](int64_t level) { return ((plan_.count - 1) >> 4 * level) + 1; };
    int64_t levels = 0;
    int64_t sums = 0;
    while (stretches(levels) > 16) {
      work_.level_starts[++levels] = sums;
      sums += stretches(levels) * columns;
    }
    work_.sums = room(sums, 8);
    while (work_.level < levels) {
      work_.pieces = divisor_of(stretches(++work_.level), true);
      add(program, Tally::summing, work_.pieces.value * columns);
    }
    add(program, Tally::finishing, plan_.count * columns);
  }

  std::vector<Launch> launches;

 private:
  std::string program_for(std::string_view name, std::string_view last) const {
    return fmt::format("{}<{}, {}, {}>", name, name_of(plan_.index_type), name_of(plan_.type),
                       last);
  }

  std::byte* room(int64_t count, int64_t bytes) const {
    return count > 0 ? scratch_(static_cast<size_t>(count * bytes)) : nullptr;
  }

  void add(const std::string& program, Tally::Task task, int64_t threads, int in_block = 256) {
    work_.task = task;
    Launch& launch = launches.emplace_back(fixed_kernel({embedded::tally}, program, in_block, 2));
    launch.blocks = divide_up(threads, in_block);
    launch.arguments.add(work_);
  }

  const TallyPlan& plan_;
  const Scratch& scratch_;
  Tally work_{};
};

}  // namespace

std::vector<Launch> plan_launches(const TallyPlan& plan, int multiprocessors,
                                  const Scratch& scratch) {
  TallyPlanner planner(plan, scratch);
  if (plan.values == nullptr) {
    planner.by_counting(multiprocessors);
  } else if (plan.outer * plan.inner == 1 && plan.bins <= most_tabled_bins) {
    planner.by_tables();
  } else if (is_integer(plan.type) && size_of(plan.type) >= 4) {
    planner.by_atomics();
  } else {
    planner.by_sorting();
  }
  return std::move(planner.launches);
}

}  // namespace skr::cuda
