#pragma once

#include <vector>

#include "backends/cuda/jit/launch.hpp"
#include "plan/reduce_plan.hpp"

namespace skr::cuda {

/// The launches of reduce/reduce.cuh and reduce/scan.cuh that run a plan on a GPU of this size.
std::vector<Launch> plan_launches(const ReducePlan& plan, int multiprocessors,
                                  const Scratch& scratch);
std::vector<Launch> plan_launches(const ScanPlan& plan, int multiprocessors,
                                  const Scratch& scratch);

}  // namespace skr::cuda
