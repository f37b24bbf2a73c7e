#pragma once

#include "backends/cuda/jit/launch.hpp"
#include "plan/rows_plan.hpp"

namespace skr::cuda {

/// The launch of reduce/rows.cuh, on a GPU whose blocks can have this much shared memory.
Launch plan_launch(const RowsPlan& plan, int shared_limit, int multiprocessors);

}  // namespace skr::cuda
