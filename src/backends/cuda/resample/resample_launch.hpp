#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/resample_plan.hpp"

namespace skr::cuda {

Launch plan_launch(const ResamplePlan& plan);

}  // namespace skr::cuda
