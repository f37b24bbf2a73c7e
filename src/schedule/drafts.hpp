#pragma once

#include "schedule/fuser.hpp"

namespace skr {

/// As `fuse`. A loop makes the same subgraph on every trip but for its data and its scalars, so
/// each thread remembers the drafts that it has needed twice.
Draft draft_of(const Subgraph& graph, const Job& job);

}  // namespace skr
