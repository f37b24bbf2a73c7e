#pragma once

#include <vector>

#include "backends/cuda/jit/launch.hpp"
#include "plan/reduce_plan.hpp"

namespace skr::cuda {

/// How a reduction divides up a row of at most RowsPlan::longest_row, which decides its order.
struct RowTeam {
  int group;  ///< the neighbours that a thread takes at a time
  int threads;
};
RowTeam row_team(int64_t length, int64_t source_bytes);
/// The blocks, the threads and the AccumulatePhase that reduce such rows, with no kernel.
Launch cover_rows(int64_t rows, int64_t length, int64_t source_bytes);

/// These decide the order of a plan's additions, together with its launches' Splits.
int group_of(const ReducePlan& plan);
bool scans_in_rows(const ScanPlan& plan);

/// The launches of this folder's kernels that run a plan on a GPU of this size.
std::vector<Launch> plan_launches(const ReducePlan& plan, int multiprocessors,
                                  const Scratch& scratch);
std::vector<Launch> plan_launches(const ScanPlan& plan, int multiprocessors,
                                  const Scratch& scratch);

}  // namespace skr::cuda
