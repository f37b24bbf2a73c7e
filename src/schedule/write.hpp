#pragma once

#include "graph/array.hpp"
#include "graph/readers.hpp"

namespace skr {

/// Throws unless each position of the array is an element of its own.
void require_writable(const Array& target);

/// Drops extra leading axes of extent 1, and throws unless the rest broadcasts to `shape`.
void fit_for_writing(Layout& view, const Dims& shape);

/// Writes `source` into `target`, broadcast and cast, as if the source were read first. Nothing
/// that was computed from the target's old contents changes.
void write(const Array& target, Source source);

/// As skr_assign.
void assign(const Array& target, const Array& source);

/// Before `target` is written in place: if its pending readers are larger than its storage, leaves
/// them the old contents, and gives the storage a copy. Under its write_mutex.
void leave_costly_readers(const Array& target);

}  // namespace skr
