#pragma once

#include "schedule/placement.hpp"

namespace skr {

/// As skr_sort and skr_sort_indices.
Array sort(Backends& backends, const Array& array, int64_t axis);
Array sort_indices(Backends& backends, const Array& array, int64_t axis);

}  // namespace skr
