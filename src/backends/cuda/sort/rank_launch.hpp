#pragma once

#include <vector>

#include "backends/cuda/jit/launch.hpp"
#include "plan/sort_plan.hpp"

/// Going from a rank to its element, and back: the launches of sort/rank.cuh and sort/search.cuh.
namespace skr::cuda {

std::vector<Launch> plan_launches(const RankPlan& plan, int multiprocessors,
                                  const Scratch& scratch);
Launch plan_launch(const SearchPlan& plan);

}  // namespace skr::cuda
