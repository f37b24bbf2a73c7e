#pragma once

#include "array/node.hpp"

namespace skr {

/// Evaluates whatever must not wait once the new pending `node` exists: the node itself if it reads
/// borrowed memory or keeps much dead data alive, and the older part of a graph that has grown too
/// large for one kernel. Every pending node goes through here before it is used again.
void limit_growth(const NodePtr& node);

/// A quick test, under the GraphLock. True means that limit_growth would do nothing.
bool is_within_limits(Node& node);

}  // namespace skr
