#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/matmul_plan.hpp"

namespace skr::cuda {

/// The launch of libraries/integer_product.cuh that runs a plan of integers.
Launch plan_launch(const MatmulPlan& plan);

}  // namespace skr::cuda
