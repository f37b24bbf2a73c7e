#include "backends/cuda/sort/sort_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/jit/fixed_kernel.hpp"
#include "base/arithmetic.hpp"
#include "embedded/sort_radix.inc"
#include "embedded/sort_short.inc"

namespace skr::cuda {
namespace {

constexpr int64_t longest_short_row = 2048;

Launch plan_short(const SortPlan& plan) {
  constexpr int threads = 512;
  Launch launch = fixed_kernel(
      {embedded::sort_short},
      fmt::format("ShortSort<{}, {}, {}>", name_of(plan.type), threads, longest_short_row), threads,
      2);
  const int bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(plan.length - 1)));
  launch.blocks = divide_up(plan.rows, longest_short_row >> bits);
  launch.arguments.add(portable::ShortSortArguments<void>{
      plan.values, plan.rows, plan.length, bits, plan.gives_indices ? nullptr : plan.output,
      plan.gives_indices ? plan.output : nullptr});
  return launch;
}

std::vector<Launch> plan_radix(const SortPlan& plan, const Scratch& scratch) {
  using Radix = portable::RadixArguments<void, void>;
  constexpr int digits = 256;
  const int64_t sweeps = size_of(plan.type);
  const int64_t place_bytes = plan.length >> 30 == 0 ? 4 : 8;
  // The most that a thread can hold without spilling registers.
  const bool is_light = sweeps <= 4 && !plan.gives_indices;
  const int each = is_light ? 24 : 16;
  const int resident = plan.gives_indices && sweeps + place_bytes > 8 ? 2 : 3;
  const Launch first = fixed_kernel({embedded::sort_radix},
                                    fmt::format("RadixSort<{}, u{}, {}, {}>", name_of(plan.type),
                                                8 * place_bytes, plan.gives_indices, each),
                                    digits, resident);
  const int64_t count = plan.rows * plan.length;
  const int64_t tiles = divide_up(plan.length, int64_t{digits} * each);
  const int64_t totals = plan.rows * sweeps * digits;

  Radix work{};
  work.length = plan.length;
  work.from = plan.values;
  work.indices = plan.output;
  work.words = digits + totals + plan.rows * tiles * digits;
  const std::byte* words = scratch(static_cast<size_t>(work.words * place_bytes));
  work.tickets = words;
  work.totals = words + digits * place_bytes;
  work.published = words + (digits + totals) * place_bytes;

  std::vector<Launch> launches;
  const auto add = [&](int64_t sweep, int64_t parts, int64_t blocks) {
    work.sweep = sweep;
    work.parts = divisor_of(parts);
    Launch& launch = launches.emplace_back(first);
    launch.blocks = blocks;
    launch.arguments.add(work);
  };
  add(Radix::clearing, 1, std::min<int64_t>(divide_up(work.words, 4 * digits), 4096));
  // A block's own counts have 32 bits.
  const int64_t parts = std::min(tiles, std::max(divide_up<int64_t>(2048, plan.rows), tiles >> 16));
  add(Radix::counting, parts, plan.rows * parts);

  // Sweeps take turns between two of each, and the last fills the output. For indices, that has
  // room for the places of earlier sweeps too.
  const auto spare = [&](bool is_needed, int64_t bytes) {
    return is_needed ? scratch(static_cast<size_t>(count * bytes)) : nullptr;
  };
  const std::array values{plan.gives_indices ? spare(sweeps > 2, sweeps) : plan.output,
                          spare(sweeps > 1, sweeps)};
  const std::array places{plan.output, spare(plan.gives_indices && sweeps > 1, place_bytes)};
  for (int64_t sweep = 0; sweep < sweeps; ++sweep) {
    const auto turn = static_cast<size_t>((sweeps - 1 - sweep) % 2);
    work.to = values[turn];
    work.places_to = places[turn];
    add(sweep, tiles, plan.rows * tiles);
    work.from = work.to;
    work.places_from = work.places_to;
  }
  return launches;
}

}  // namespace

std::vector<Launch> plan_launches(const SortPlan& plan, const Scratch& scratch) {
  return plan.length <= longest_short_row ? std::vector{plan_short(plan)}
                                          : plan_radix(plan, scratch);
}

}  // namespace skr::cuda
