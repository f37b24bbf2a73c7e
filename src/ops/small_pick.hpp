#pragma once

#include <optional>

#include "schedule/placement.hpp"

/// Small copies out of host memory, by plain loops. Planning a pass would take several times as
/// long as they do.
namespace skr {

/// As `download`. False if the view is large, or the host doesn't have its values yet.
bool try_to_copy_out(const Source& source, void* data);

/// As `gather`, with a result of `shape`. Nothing if that is large or isn't placed on the host, the
/// host doesn't have the array's values yet, or an index is out of range.
std::optional<Array> try_to_pick(const Place& place, const Array& array, const Array& indices,
                                 std::optional<size_t> axis, const Dims& shape);

}  // namespace skr
