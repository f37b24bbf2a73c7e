#pragma once

#include "graph/node.hpp"

/// Copies of a node's value on other devices than its own.
namespace skr {

/// The memory of a node that has some, on `backend`: copied there if it is elsewhere. The node
/// doesn't keep a copy that a write on another thread may have overtaken.
std::shared_ptr<Buffer> resident(Node& node, Backend& backend);

/// The host's copy of a GPU's node that has memory: made now if the node prefers the host and there
/// is room. Null if there is none.
std::shared_ptr<Buffer> host_copy_of(Node& node);

/// Arrays this small keep the host copy that they are uploaded from or downloaded to.
constexpr size_t largest_host_copy = 64 * KiB;

/// A host copy of what lies between the view's first and last elements.
std::shared_ptr<Buffer> download_span(const Source& source);

}  // namespace skr
