#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/map_plan.hpp"

namespace skr::cuda {

/// The launch of map/map.cuh or map/map_transposed.cuh that runs a prepared plan.
Launch plan_launch(const MapPlan& plan);
Launch plan_launch(const ScatterPlan& plan);

}  // namespace skr::cuda
