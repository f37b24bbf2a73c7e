#pragma once

#include "array/array.hpp"

namespace skr {

/// Throws unless each position of the array is an element of its own.
void require_writable(const Array& target);

/// Drops extra leading axes of extent 1, and throws unless the rest broadcasts to `shape`.
void fit_for_writing(Layout& view, const Dims& shape);

/// Writes `source` into `target`, broadcast and cast, as if the source were read first. Nothing
/// that was computed from the target's old contents changes.
void write(const Array& target, Source source);

/// The pending nodes that read part of `region`. Under the GraphLock. When very many read the node,
/// it gives them all, so that dealing with them keeps the next search short.
std::vector<NodePtr> pending_readers(const Source& region);

}  // namespace skr
