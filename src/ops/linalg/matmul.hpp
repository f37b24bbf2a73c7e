#pragma once

#include "schedule/placement.hpp"

namespace skr {

/// As skr_matmul.
Array matmul(Backends& backends, const Array& left, const Array& right, DType type);

}  // namespace skr
