#pragma once

#include "plan/selection_network.hpp"

/// The ways in which the CPU runs an OrderPlan.
namespace skr::cpu {

/// Only for a box's minimum. Its time for each output hardly depends on the box.
void filter_by_running_minima(const OrderPlan& plan);
/// `network` has shifts.
void filter_by_network(const OrderPlan& plan, const SelectionNetwork& network);
/// Its time for each output goes with the window's side.
void filter_by_walking(const OrderPlan& plan);

}  // namespace skr::cpu
