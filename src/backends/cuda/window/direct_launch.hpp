#pragma once

#include "backends/cuda/window/correlation_code.hpp"

namespace skr::cuda {

bool mask_fits_parameter(const CorrelationPlan& plan);

/// The launch of window/correlate_direct.cuh. A mask on the host must fit a parameter.
Launch plan_direct(const WindowPlan& window);

/// About how long plan_direct's launch takes, in microseconds on an H100.
double direct_cost(const CorrelationPlan& plan);
/// The mask's rows that it takes at a time, which decides the order of its sums.
int direct_patch_rows(const CorrelationPlan& plan);

}  // namespace skr::cuda
