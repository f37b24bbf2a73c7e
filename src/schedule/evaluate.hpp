#pragma once

#include <span>

#include "graph/node.hpp"

namespace skr {

/// Gives the node memory that holds its value, unless it has some, on the current stream.
void evaluate(const NodePtr& node);

/// The same for work that nobody asked for yet. False if it failed, which the next use will report.
bool try_to_evaluate(const NodePtr& node) noexcept;

/// As `evaluate`, for several nodes of one shape and back end, in one pass.
void evaluate_together(std::span<const NodePtr> nodes);

}  // namespace skr
