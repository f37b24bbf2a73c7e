#pragma once

#include <vector>

#include "backends/cuda/jit/launch.hpp"
#include "plan/tally_plan.hpp"

namespace skr::cuda {

/// The launches of select/tally.cuh, and of any sort, that run a plan.
std::vector<Launch> plan_launches(const TallyPlan& plan, int multiprocessors,
                                  const Scratch& scratch);

}  // namespace skr::cuda
