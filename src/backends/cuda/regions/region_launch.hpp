#pragma once

#include <vector>

#include "backends/cuda/jit/launch.hpp"
#include "plan/region_plans.hpp"

/// The launches of this folder's kernels that run a plan.
namespace skr::cuda {

std::vector<Launch> plan_launches(const LabelPlan& plan, const Scratch& scratch);
std::vector<Launch> plan_launches(const DistancePlan& plan, int shared_limit, int multiprocessors,
                                  const Scratch& scratch);
std::vector<Launch> plan_launches(const MeasurePlan& plan, const Scratch& scratch);

}  // namespace skr::cuda
