#pragma once

#include "backends/cuda/kernel.hpp"
#include "plan/gpu_backend.hpp"

namespace skr::cuda {

/// The launch of kernels/map.cuh with a user's expression before its store.
Launch plan_launch(const CustomPlan& plan);

}  // namespace skr::cuda
