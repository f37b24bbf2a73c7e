#include "backends/cuda/reduce/accumulate_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/map/expression_code.hpp"
#include "base/arithmetic.hpp"
#include "base/lists.hpp"
#include "embedded/accumulate.inc"
#include "embedded/accumulators.inc"
#include "embedded/reduce.inc"
#include "embedded/scan.inc"
#include "embedded/scan_rows.inc"
#include "embedded/shuffle.inc"
#include "plan/rows_plan.hpp"

namespace skr::cuda {
namespace {

constexpr int64_t most_threads = 256;
/// What a thread takes at a time in scan.cuh and in scan_rows.cuh.
constexpr int scan_rows = 4;
constexpr int row_scan_each = 8;

/// How threads and blocks divide up [outer, length, inner]. A block has `across` threads along the
/// inner axis, for each of `along` along the length, for each of `items` outer items. There is a
/// block for every strip of columns, part of the length and such set of items.
struct Split {
  /// A thread should take at least `least_rows`. It cuts the length into parts until there are
  /// about `wanted_blocks`; with none wanted, it takes narrow strips to have enough of them.
  Split(const std::array<int64_t, 3>& extents, int64_t least_rows, int64_t wanted_blocks)
      : outer(extents[0]), length(extents[1]), inner(extents[2]) {
    const int64_t least_across = wanted_blocks > 0 ? 32 : std::clamp<int64_t>(inner / 128, 1, 32);
    along = std::min(power_of_two_within(length / least_rows),
                     power_of_two_within(most_threads / std::min(inner, least_across)));
    strips = divide_up(inner, most_threads / along);
    across = strips > 4 ? most_threads / along : divide_up(inner, strips);
    items = std::min(outer, most_threads / (across * along));
    const int64_t least_part = 2 * along * least_rows;
    parts =
        std::clamp<int64_t>(wanted_blocks / blocks(), 1, std::max<int64_t>(length / least_part, 1));
    part_length = round_up(divide_up(length, parts), along * least_rows);
    parts = divide_up(length, part_length);
  }

  int64_t blocks() const { return divide_up(outer, items) * parts * strips; }

  int64_t outer;
  int64_t length;
  int64_t inner;
  int64_t across = 1;
  int64_t along = 1;
  int64_t items = 1;
  int64_t strips = 1;
  int64_t parts = 1;
  int64_t part_length = 1;
  /// The parts interleave, so that blocks which run together read neighbours: what a stencil reads
  /// again is then still in cache.
  bool takes_turns = false;
};

/// The fields of AccumulatePhase that say what one launch reads and writes.
struct Phase {
  const std::byte* earlier;
  std::byte* partials;
  std::byte* output;
};

void divide(Launch& launch, const Split& split, const Phase& phase, double divisor) {
  launch.blocks = split.blocks();
  launch.threads = static_cast<int>(round_up(split.across * split.along * split.items, 32));

  launch.arguments.add(portable::AccumulatePhase<void, void>{
      {split.outer, split.length, split.inner, divisor_of(split.across), divisor_of(split.along),
       split.items, divisor_of(split.strips), divisor_of(split.parts),
       split.takes_turns ? split.along : split.part_length,
       split.takes_turns ? split.length : split.part_length,
       split.along * (split.takes_turns ? split.parts : 1)},
      phase.earlier,
      phase.partials,
      phase.output,
      divisor});
}

struct Kernel {
  const Accumulation& plan;
  ExpressionCode code;
  /// The kernel's template.
  enum class Form : uint8_t { Reduction, Scan, RowScan } form;
  int group;
  int unroll;
  double divisor;

  std::string source() const {
    constexpr std::array names{"Reduction", "Scan", "RowScan"};
    const std::array files{
        std::string(embedded::reduce), std::string(embedded::scan),
        fmt::format("{}{}{}", embedded::scan, embedded::shuffle, embedded::scan_rows)};
    return fmt::format(
        "{}{}{}{}{}struct Program {{\n{}"
        "  using Accumulator = {}<{}>;\n"
        "  static constexpr int group = {}, unroll = {};\n"
        "  static constexpr bool groups_are_columns = {};\n"
        "}};\n"
        "extern \"C\" __global__ void __launch_bounds__(accumulate_threads)\n"
        "skerry_kernel(const __grid_constant__ AccumulateArguments<Program> arguments) {{\n"
        "  {}<Program>::run(arguments);\n"
        "}}\n",
        ExpressionCode::prelude(), embedded::accumulators, embedded::accumulate,
        files[static_cast<size_t>(form)], program_start, code.members({&plan.value, 1}),
        info_of(plan.reduction).accumulator, name_of(plan.type()), group, unroll,
        groups_are_columns(), names[static_cast<size_t>(form)]);
  }

  bool groups_are_columns() const { return group > 1 && plan.inner > 1; }

  Launch launch(const Split& split, const Phase& phase) const {
    Launch launch(Family::Accumulation);
    code.add_to_key(launch.key);
    launch.key.add(form, plan.reduction, plan.value, group, unroll, groups_are_columns());
    launch.source = [*this] { return source(); };
    divide(launch, split, phase, divisor);
    code.add_frame(launch.arguments, code.grouped_shape());
    return launch;
  }
};

/// Whole waves, however many blocks fit on a multiprocessor.
int64_t wanted_blocks(int multiprocessors) { return int64_t{24} * multiprocessors; }

/// The neighbours in memory that a thread takes at a time, along an axis of this extent.
int group_for(int64_t extent, int64_t source_bytes, bool in_columns) {
  int group = std::min(static_cast<int>(16 / source_bytes), in_columns ? 4 : 8);
  while (extent % group != 0) {
    group /= 2;
  }
  return group;
}

Split split_for(int64_t outer, int64_t length, int64_t inner, int64_t source_bytes,
                int multiprocessors) {
  const bool in_columns = inner > 1;
  const int group = group_for(in_columns ? inner : length, source_bytes, in_columns);
  // A short row goes to more threads, so that a warp's loads still cover whole cache lines.
  const bool is_short = !in_columns && length * source_bytes < 1024;
  const int64_t least_rows = is_short ? 4 : std::max<int64_t>(128 / (group * source_bytes), 8);
  const bool stays_whole = !in_columns && length <= RowsPlan::longest_row;
  return {{outer, in_columns ? length : length / group, in_columns ? inner / group : inner},
          least_rows,
          stays_whole ? 1 : wanted_blocks(multiprocessors)};
}

}  // namespace

RowTeam row_team(int64_t length, int64_t source_bytes) {
  return {group_for(length, source_bytes, false),
          static_cast<int>(split_for(1, length, 1, source_bytes, 1).along)};
}

Launch cover_rows(int64_t rows, int64_t length, int64_t source_bytes) {
  Launch launch(Family::Accumulation);
  divide(launch, split_for(rows, length, 1, source_bytes, 1), {}, 1);
  return launch;
}

int group_of(const ReducePlan& plan) {
  return group_for(plan.inner > 1 ? plan.inner : plan.length, plan.source_bytes, plan.inner > 1);
}

bool scans_in_rows(const ScanPlan& plan) {
  return plan.inner == 1 && plan.length >= most_threads * row_scan_each;
}

std::vector<Launch> plan_launches(const ReducePlan& plan, int multiprocessors,
                                  const Scratch& scratch) {
  const int group = group_of(plan);
  const ExpressionCode code(plan.expression, group, false);
  const int64_t group_bytes = group * std::max<int64_t>(code.bytes_loaded(), 4);
  const int unroll = std::clamp(static_cast<int>(64 / group_bytes), 1,
                                std::max(most_copies(plan.expression) / group, 1));
  const Kernel kernel{plan,        code, Kernel::Form::Reduction, group, std::min(unroll, 8),
                      plan.divisor};

  Split split = split_for(plan.outer, plan.length, plan.inner, plan.source_bytes, multiprocessors);
  split.takes_turns = plan.inner == 1;
  if (split.parts == 1) {
    return {kernel.launch(split, {nullptr, nullptr, plan.output})};
  }
  std::byte* partials = scratch(plan.outer * split.parts * plan.inner * accumulator_bytes);
  return vector_of<Launch>(kernel.launch(split, {nullptr, partials, nullptr}),
                           kernel.launch(Split({split.outer, split.parts, split.inner}, 1, 0),
                                         {partials, nullptr, plan.output}));
}

std::vector<Launch> plan_launches(const ScanPlan& plan, int multiprocessors,
                                  const Scratch& scratch) {
  const bool in_rows = scans_in_rows(plan);
  const Kernel kernel{plan,
                      ExpressionCode(plan.expression, 1, false),
                      in_rows ? Kernel::Form::RowScan : Kernel::Form::Scan,
                      1,
                      std::min(most_copies(plan.expression), row_scan_each),
                      1};
  const Split split({plan.outer, plan.length, plan.inner}, in_rows ? row_scan_each : scan_rows,
                    wanted_blocks(multiprocessors) / 2);
  if (split.parts == 1) {
    return {kernel.launch(split, {nullptr, nullptr, plan.output})};
  }
  std::byte* partials = scratch(plan.outer * split.parts * plan.inner * accumulator_bytes);
  return vector_of<Launch>(kernel.launch(split, {nullptr, partials, nullptr}),
                           kernel.launch(Split({plan.outer, split.parts, plan.inner}, scan_rows, 0),
                                         {partials, partials, nullptr}),
                           kernel.launch(split, {nullptr, partials, plan.output}));
}

}  // namespace skr::cuda
