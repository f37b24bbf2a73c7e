#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "backends/cuda/linalg/matrix_arguments.cuh"
#include "plan/linalg_plan.hpp"

namespace skr::cuda {

using portable::linalg::ArrangeArguments;
using portable::linalg::StepArguments;

/// The launch of tiny_batch.cuh that runs a tiny plan, and notes a fault at `fault`.
Launch plan_tiny(const LinalgPlan& plan, std::byte* fault);

/// Launches of matrix_steps.cuh. The first sets the divisors, and `step` names a class.
Launch plan_arrangement(DType type, ArrangeArguments arguments);
Launch plan_step(const char* step, DType type, const StepArguments& arguments);

/// A launch of block_factors.cuh, where `method` names a class.
Launch plan_factors(const char* method, DType type, const StepArguments& arguments);

}  // namespace skr::cuda
