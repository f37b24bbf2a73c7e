#pragma once

#include "graph/node.hpp"

namespace skr {

/// Evaluates whatever must not wait once the new pending `node` exists: the node itself if it reads
/// borrowed memory, and the older part of a graph that has grown too large for one pass. Every
/// pending node goes through here before it is used again.
void limit_growth(const NodePtr& node);

// The rest are under the GraphLock.

/// A quick test. True means that limit_growth would do nothing.
bool is_within_limits(const Node& node);
bool reads_borrowed_memory(const Node& node);

/// The whole graph under a pending node, on every device.
struct Census {
  explicit Census(Node& root);

  /// The bytes of its largest pending node, which evaluating it may have to store.
  int64_t largest_step = 0;
  int64_t data_bytes = 0;
  bool reads_gpu = false;
};

}  // namespace skr
