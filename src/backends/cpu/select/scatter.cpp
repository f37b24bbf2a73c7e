#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/interpreter.hpp"
#include "backends/cpu/select/row_moves.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

/// Other threads may be storing the same value there.
template <class T>
void store_shared(T& place, T value) {
  if constexpr (sizeof(T) > 8) {
    store_shared(place.re, value.re);
    store_shared(place.im, value.im);
  } else {
    std::atomic_ref(place).store(value, std::memory_order_relaxed);
  }
}

template <class T>
void store(const ScatterPlan& plan, const Interpreter& interpreter, int64_t count) {
  const auto* values = reinterpret_cast<const T*>(interpreter.values(plan.value));
  const auto* offsets = reinterpret_cast<const int64_t*>(interpreter.values(plan.offset));
  const auto* wanted = reinterpret_cast<const uint8_t*>(interpreter.values(plan.wanted));
  T* const target = reinterpret_cast<T*>(plan.target);
  const bool takes_all = wants_all(plan);
  for (int64_t i = 0; i < count; ++i) {
    if (takes_all || wanted[i] != 0) {
      store_shared(target[offsets[i]], values[i]);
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
