#pragma once

#include "backends/cuda/kernel.hpp"
#include "plan/correlation_plan.hpp"

namespace skr::cuda {

/// Whether the plan's mask, if it is on the host, can travel as a kernel parameter.
bool mask_fits_parameter(const CorrelationPlan& plan);

/// The launch of kernels/correlate_direct.cuh for a plan whose mask is on the device or fits.
Launch plan_launch(const CorrelationPlan& plan);

}  // namespace skr::cuda
