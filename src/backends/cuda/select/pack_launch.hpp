#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/pack_plan.hpp"

namespace skr::cuda {

/// The launch of select/pack.cuh that runs a plan.
Launch plan_launch(const PackPlan& plan);

}  // namespace skr::cuda
