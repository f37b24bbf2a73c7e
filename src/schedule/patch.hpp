#pragma once

#include "graph/array.hpp"

namespace skr {

/// Makes a partial write a pending version of the whole storage, if that costs little more than
/// writing now: it covers most of the storage, or follows such a write. Under the write_mutex, with
/// a source that fits. False if it did nothing.
bool try_to_patch(const Array& target, const Source& source);

}  // namespace skr
