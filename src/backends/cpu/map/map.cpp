#include <algorithm>
#include <cstring>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/interpreter.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

void copy_surround(const Surround& surround) {
  for (const Layout& block : surround.blocks) {
    Dims run(block.rank(), 1);
    run.back() = std::min<int64_t>(block.shape.back(), 1 << 16);
    const Tiling runs(block.shape, run);
    parallel_for(runs.count(), (1 << 17) / run.back(), [&](int64_t begin, int64_t end) {
      for (Tile tile = runs.at(begin); begin++ < end; runs.advance(tile)) {
        const int64_t at = (block.offset + tile.offset(block.strides)) * surround.element_bytes;
        std::memcpy(surround.target + at, surround.source + at,
                    static_cast<size_t>(tile.count * surround.element_bytes));
      }
    });
  }
}

}  // namespace

void CpuBackend::run(const MapPlan& plan, Stream& /*stream*/) {
  if (plan.surround) {
    copy_surround(*plan.surround);
  }
  const Dims& shape = plan.expression.shape;
  const Tiling tiling(shape, Tiling::best_extent(shape, plan.transposed_axis(16)));
  parallel_for(tiling.count(), tiles_per_task(plan.expression), [&](int64_t begin, int64_t end) {
    Interpreter interpreter(plan.expression, {}, element_count(tiling.extent()));
    for (Tile tile = tiling.at(begin); begin++ < end; tiling.advance(tile)) {
      interpreter.run(tile);
    }
  });
}

}  // namespace skr::cpu
