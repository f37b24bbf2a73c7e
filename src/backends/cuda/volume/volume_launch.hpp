#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/volume_plan.hpp"

namespace skr::cuda {

/// Whether the kernel can take it, and it is large enough to be worth a wait for the compiler.
bool suits_volume_kernel(const VolumePlan& plan);

Launch plan_launch(const VolumePlan& plan, int multiprocessors);

}  // namespace skr::cuda
