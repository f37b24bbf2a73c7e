#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/window_plan.hpp"

namespace skr::cuda {

/// Whether a direct plan slides one row of weights along rows too few to fill a tile.
bool suits_signal(const CorrelationPlan& plan);

Launch plan_signal(const WindowPlan& window);

/// About how long that takes, in microseconds on an H100.
double signal_cost(const CorrelationPlan& plan);

}  // namespace skr::cuda
