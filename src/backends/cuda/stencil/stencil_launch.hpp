#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/stencil_plan.hpp"

namespace skr::cuda {

/// The launch of stencil/stencil.cuh that runs a plan on a GPU of this size.
Launch plan_launch(const StencilPlan& plan, int multiprocessors);

}  // namespace skr::cuda
