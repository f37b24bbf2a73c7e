#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/interpreter.hpp"
#include "backends/cpu/select/row_moves.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

template <class T>
void store(const ScatterPlan& plan, const Interpreter& interpreter, int64_t count) {
  const auto* values = reinterpret_cast<const T*>(interpreter.values(plan.value));
  const auto* offsets = reinterpret_cast<const int64_t*>(interpreter.values(plan.offset));
  const auto* wanted = reinterpret_cast<const uint8_t*>(interpreter.values(plan.wanted));
  T* const target = reinterpret_cast<T*>(plan.target);
  const bool takes_all = wants_all(plan);
  for (int64_t i = 0; i < count; ++i) {
    if (takes_all || wanted[i] != 0) {
      std::atomic_ref(target[offsets[i]]).store(values[i], std::memory_order_relaxed);
    }
  }
}

}  // namespace

void CpuBackend::run(const ScatterPlan& plan, Stream& /*stream*/) {
  if (try_to_scatter_rows(plan)) {
    return;
  }
  const Expression& expression = plan.expression;
  const Tiling tiling(expression.shape, Tiling::best_extent(expression.shape));
  const int64_t grain = plan.in_order ? tiling.count() : tiles_per_task(expression);
  parallel_for(tiling.count(), grain, [&](int64_t begin, int64_t end) {
    Interpreter interpreter(expression, std::array{plan.value, plan.offset, plan.wanted},
                            element_count(tiling.extent()));
    for (Tile tile = tiling.at(begin); begin++ < end; tiling.advance(tile)) {
      interpreter.run(tile);
      with_width(size_of(expression.steps[plan.value].type),
                 [&]<class T>(T) { store<T>(plan, interpreter, tile.count); });
    }
  });
}

}  // namespace skr::cpu
