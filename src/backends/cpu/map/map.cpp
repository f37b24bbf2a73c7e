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

void run_tiles(const MapPlan& plan, const Tiling& tiling, int64_t begin, int64_t end) {
  const Expression& expression = plan.expression;
  SmallVector<uint16_t, 2> results;
  for (const MapPlan::Store& store : plan.stores) {
    results.push_back(store.step);
  }
  Interpreter interpreter(expression, results, element_count(tiling.extent()));
  std::vector<TileMover> movers;

  for (Tile tile = tiling.at(begin); begin++ < end; tiling.advance(tile)) {
    for (size_t i = 0; i < plan.stores.size(); ++i) {
      const MapPlan::Store& store = plan.stores[i];
      const Operand& target = expression.operands[store.operand];
      std::byte* first = target.data + tile.offset(target.strides) * size_of(target.type);
      const bool contiguous = tile.is_contiguous_in(target.strides);
      if (i == 0) {
        const bool is_last = store.step + size_t{1} == expression.steps.size();
        interpreter.run(tile, contiguous && is_last ? first : nullptr);
      }
      const std::byte* values = interpreter.values(store.step);
      if (!contiguous) {
        while (movers.size() <= i) {
          const Operand& operand = expression.operands[plan.stores[movers.size()].operand];
          movers.emplace_back(operand.strides, size_of(operand.type));
        }
        movers[i].scatter(first, values, tile);
      } else if (values != first) {
        std::memcpy(first, values, static_cast<size_t>(tile.count * size_of(target.type)));
      }
    }
  }
}

}  // namespace

void CpuBackend::run(const MapPlan& plan, Stream& /*stream*/) {
  if (plan.surround) {
    copy_surround(*plan.surround);
  }
  const Dims& shape = plan.expression.shape;
  const Tiling tiling(shape, Tiling::best_extent(shape, plan.transposed_axis(16)));
  parallel_for(tiling.count(), tiles_per_task(plan.expression),
               [&](int64_t begin, int64_t end) { run_tiles(plan, tiling, begin, end); });
}

}  // namespace skr::cpu
