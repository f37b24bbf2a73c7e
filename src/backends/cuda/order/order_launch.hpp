#pragma once

#include <optional>
#include <vector>

#include "backends/cuda/jit/launch.hpp"
#include "plan/order_plan.hpp"

namespace skr::cuda {

/// The one launch that runs the plan, or nothing if its window is so large that it needs a Walk.
std::optional<Launch> plan_launch(const OrderPlan& plan);

/// How many tiles to walk together, which bounds the scratch memory.
int64_t tiles_at_once(const portable::order::Walk& walk);

/// The launches for some tiles of a walk, whose tables are on the device.
std::vector<Launch> plan_walk(const OrderPlan& plan, const portable::order::Walk& walk,
                              int64_t first_tile, int64_t tiles, const Scratch& scratch);

}  // namespace skr::cuda
