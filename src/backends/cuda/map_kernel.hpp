#pragma once

#include "backends/cuda/kernel.hpp"
#include "plan/map_plan.hpp"

namespace skr::cuda {

/// The launch of kernels/map.cuh that runs a prepared plan.
Launch plan_launch(const MapPlan& plan);

}  // namespace skr::cuda
