#include <algorithm>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/order/methods.hpp"
#include "base/arithmetic.hpp"

namespace skr::cpu {
namespace {

/// A network's time goes with the bytes in a window, and making it takes as long as walking some
/// outputs for each element of the window. Neighbours along a row can't share a network's last
/// merges, so a window of one row has the worst of it.
bool suits_network(const OrderPlan& plan) {
  constexpr int64_t always = 27;
  constexpr int64_t outputs_that_repay = 32;
  const int64_t most_bytes = plan.size(1) == 1 ? 512 : 1024;
  const int64_t outputs = plan.frame.volumes() * plan.extent(0) * plan.extent(1) * plan.extent(2);
  return plan.count <= always ||
         (outputs >= outputs_that_repay * plan.count &&
          (plan.rank == 0 || plan.count * size_of(plan.type) <= most_bytes));
}

}  // namespace

void CpuBackend::run(const OrderPlan& plan, Stream& /*stream*/) {
  if (plan.is_box_minimum()) {
    return filter_by_running_minima(plan);
  }
  if (!suits_network(plan)) {
    return filter_by_walking(plan);
  }
  const int64_t rows =
      power_of_two_within(std::min({(plan.size(1) + 1) * 2 / 3, plan.extent(1), int64_t{8}}));
  filter_by_network(plan, SelectionNetwork(plan, {static_cast<int32_t>(rows), 1, true}));
}

}  // namespace skr::cpu
