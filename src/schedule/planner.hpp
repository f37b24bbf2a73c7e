#pragma once

#include "schedule/drafts.hpp"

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

/// As Backend::strain, for the limits of every pass: the time of its compile, the registers of its
/// loads, and the 4 KiB of a kernel's arguments.
double strain_of(const Expression& expression, double most_operations);

/// What must be stored before a draft can run. An expression too long for a pass needs a cut.
Obstacles obstacles_to(const Subgraph& graph, const Draft& draft);

/// What the older nodes of a graph hand to its newer ones, across the best cut that leaves at most
/// `limit` of them before it.
Obstacles cut(const Subgraph& graph, int limit);

/// Arrays this small take less time to compute than a stencil or a pass over rows does to plan.
constexpr int64_t largest_unstaged = 64;

}  // namespace skr
