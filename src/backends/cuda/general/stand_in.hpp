#pragma once

#include <span>
#include <vector>

#include "backends/cuda/jit/launch.hpp"
#include "plan/backend.hpp"

/// Launches of the general kernel that give the same bits as a plan's tuned ones. There are none if
/// the plan is too large for it.
namespace skr::cuda {

StandIn stand_in_for(const MapPlan& plan);
StandIn stand_in_for(const ScatterPlan& plan);
/// These two take over the tuned launches' scratch memory.
StandIn stand_in_for(const ReducePlan& plan, std::span<const Launch> tuned);
StandIn stand_in_for(const ScanPlan& plan, std::span<const Launch> tuned);
StandIn stand_in_for(const RowsPlan& plan);
/// It stores whatever is computed and then shifted, in at most `most_bytes`.
StandIn stand_in_for(const StencilPlan& plan, int64_t most_bytes, const Scratch& scratch);
/// Not for an FFT.
StandIn stand_in_for(const WindowPlan& plan, int shared_limit);

}  // namespace skr::cuda
