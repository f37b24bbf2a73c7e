#pragma once

#include "backends/cuda/window/correlation_code.hpp"

namespace skr::cuda {

/// Whether the plan is separable, or has a mask of one row that the same kernel does best.
bool suits_separable(const CorrelationPlan& plan);

/// The launch of window/correlate_separable.cuh, for a GPU with this much shared memory a block.
Launch plan_separable(const WindowPlan& window, int shared_limit);
/// The outputs of a row that one thread sums, which decides the order of a mean's additions.
int separable_run(const CorrelationPlan& plan, int shared_limit);

}  // namespace skr::cuda
