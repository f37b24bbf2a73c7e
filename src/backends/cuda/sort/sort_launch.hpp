#pragma once

#include <vector>

#include "backends/cuda/jit/launch.hpp"
#include "plan/sort_plan.hpp"

namespace skr::cuda {

/// The launches of sort/sort_short.cuh or sort/sort_radix.cuh that run a plan.
std::vector<Launch> plan_launches(const SortPlan& plan, const Scratch& scratch);

}  // namespace skr::cuda
