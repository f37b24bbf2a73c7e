#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/interpreter.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

template <class T>
void store(const ScatterPlan& plan, const Interpreter& interpreter, int64_t count) {
  const auto* values = reinterpret_cast<const T*>(interpreter.values(plan.value));
  const auto* offsets = reinterpret_cast<const int64_t*>(interpreter.values(plan.offset));
  const auto* wanted = reinterpret_cast<const uint8_t*>(interpreter.values(plan.wanted));
  // Listing the wanted ones first takes no branch, which a random mask would mispredict.
  std::array<uint16_t, tile_capacity> chosen;
  size_t total = 0;
  for (int64_t i = 0; i < count; ++i) {
    chosen[total] = static_cast<uint16_t>(i);
    total += wanted[i] != 0 ? 1 : 0;
  }
  for (const uint16_t i : std::span(chosen.data(), total)) {
    std::atomic_ref(reinterpret_cast<T*>(plan.target)[offsets[i]])
        .store(values[i], std::memory_order_relaxed);
  }
}

}  // namespace

void CpuBackend::run(const ScatterPlan& plan, Stream& /*stream*/) {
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
