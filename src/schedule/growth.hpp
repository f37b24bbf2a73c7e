#pragma once

#include "graph/node.hpp"

namespace skr {

/// Evaluates whatever must not wait once the new pending `node` exists: the node itself if it reads
/// borrowed memory, and the older part of a graph that has grown too
/// large for one kernel. Every pending node goes through here before it is used again.
void limit_growth(const NodePtr& node);

/// A quick test, under the GraphLock. True means that limit_growth would do nothing.
bool is_within_limits(Node& node);

/// These two look at the whole graph under a pending node, under the GraphLock. The first gives the
/// bytes of its largest pending node, which evaluating it may have to store.
int64_t largest_step(Node& node);
bool reads_gpu(Node& node);

}  // namespace skr
