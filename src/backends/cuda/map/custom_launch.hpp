#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/gpu_backend.hpp"

namespace skr::cuda {

/// The launch of map/map.cuh with a user's expression before its store.
Launch plan_launch(const CustomPlan& plan);

}  // namespace skr::cuda
