#include <algorithm>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/tiling.hpp"
#include "backends/cpu/stencil/sweeper.hpp"
#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

/// The most rows of a tile whose rows depend on each other.
constexpr int64_t coupled_rows = 32;

/// The extent of the fewest equal parts that are no longer than `most`.
int64_t even_part(int64_t extent, int64_t most) {
  return divide_up(extent, divide_up(extent, most));
}

int64_t halo_of(const StencilPlan& plan, size_t axis) {
  return plan.halo(axis).first + plan.halo(axis).second;
}

/// The bytes of each position of a plane that a sweep keeps.
int64_t kept_bytes(const StencilPlan& plan) {
  int64_t bytes = 0;
  for (size_t i = 0; i < plan.timings.size(); ++i) {
    const int depth = plan.timings[i].depth;
    bytes += depth > 0 ? (depth + 1) * size_of(plan.expression.steps[i].type) : 0;
  }
  return bytes;
}

}  // namespace

double CpuBackend::strain(const StencilPlan& plan) const {
  const bool is_coupled = plan.shifts_along(1);
  const auto share = [](int64_t amount, double most) { return static_cast<double>(amount) / most; };
  return std::max({share(halo_of(plan, 0), 24), share(halo_of(plan, 1), 8),
                   share(halo_of(plan, 2), 32), share(kept_bytes(plan), is_coupled ? 144 : 512),
                   share(plan.expression.cost(), 400)});
}

void CpuBackend::run(const StencilPlan& plan, Stream& /*stream*/) {
  const Box& written = plan.written;
  const bool is_coupled = plan.shifts_along(1);
  Dims extent{written.extent[0], even_part(written.extent[1], is_coupled ? coupled_rows : 1),
              even_part(written.extent[2], is_coupled ? 256 : 1024)};
  const int64_t positions_a_task = tiles_per_task(plan.expression) * tile_capacity;
  // Sweeps are cut shorter only to give every thread a few, since each starts with a run-up.
  const int64_t columns = Tiling(written.extent, extent).count();
  const int64_t threads = thread_count();
  const int64_t cuts =
      threads > 1 ? round_up(divide_up(4 * threads, columns), columns < threads ? threads : 1) : 1;
  const int64_t shortest = std::max<int64_t>(8 * int64_t{plan.run_up()},
                                             divide_up(positions_a_task, extent[1] * extent[2]));
  extent[0] = even_part(extent[0], std::max(divide_up(extent[0], cuts), shortest));
  const Tiling tiling(written.extent, extent);
  const int64_t grain = divide_up(positions_a_task, element_count(extent));
  parallel_for(tiling.count(), grain, [&](int64_t begin, int64_t end) {
    Sweeper sweeper(plan, extent[1], extent[2]);
    for (Tile tile = tiling.at(begin); begin++ < end; tiling.advance(tile)) {
      Box box{tile.origin, tile.extent};
      std::ranges::transform(box.low, written.low, box.low.begin(), std::plus());
      sweeper.sweep(box);
    }
  });
}

}  // namespace skr::cpu
