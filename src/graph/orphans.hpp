#pragma once

#include <atomic>

#include "graph/node.hpp"

/// An orphan is data that no array names any more, and that only pending results keep alive.
/// Evaluating those results frees it, which is the job of schedule/retention.hpp.
namespace skr::orphans {

inline std::atomic<int64_t> bytes = 0;

// The rest is under the GraphLock.
inline IntrusiveList<Node> all;
/// There is a new orphan, or a pending result has lost its name or ended, which may leave only
/// smaller ones.
inline bool has_changed = false;

/// Does nothing unless the node is data with no name.
void adopt(Node& node);
void forget(Node& node);

}  // namespace skr::orphans
