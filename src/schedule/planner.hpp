#pragma once

#include "schedule/fuser.hpp"

namespace skr {

/// The next thing to do towards a goal: remove obstacles, or else run a plan.
struct Decision {
  Obstacles obstacles;
  FusedPlan plan;
  Bindings bindings;
  /// How many nodes like the subgraph's would fit one stencil pass, or 0.
  int capacity = 0;
};

Expression& expression_of(FusedPlan& plan);

/// Forms a pass that stores the first of the subgraph's roots, which is the newest, and as many of
/// the others as can share it.
Decision decide(const Subgraph& graph);

/// For a job that ends in the caller's own plan. An expression too long for a pass is an obstacle.
Draft draft_within_limits(const Subgraph& graph, const Job& job);

/// What the older nodes of a graph hand to its newer ones, across the best cut that leaves at most
/// `limit` of them before it.
Obstacles cut(const Subgraph& graph, int limit);

/// Arrays this small take less time to compute than a stencil does to plan.
constexpr int64_t largest_unstaged = 64;

}  // namespace skr
