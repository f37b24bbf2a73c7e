#pragma once

#include "schedule/placement.hpp"

namespace skr {

/// Each element as the nearest value of `type`, with ties to even, so that nothing wraps. An
/// integer type gives 0 for a NaN, and bool counts as 0 and 1. It is lazy, and is the array itself
/// if that has the type.
Array saturated(Backends& backends, const Array& array, DType type);

}  // namespace skr
