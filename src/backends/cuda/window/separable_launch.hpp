#pragma once

#include "backends/cuda/window/correlation_code.hpp"

namespace skr::cuda {

/// Whether the plan is separable, or has a mask of one row that the same kernel does best.
bool suits_separable(const CorrelationPlan& plan);

/// The launch of window/correlate_separable.cuh, for a GPU with this much shared memory a block.
Launch plan_separable(const WindowPlan& window, int shared_limit);

}  // namespace skr::cuda
