#pragma once

#include "backends/cuda/map/map_code.hpp"

namespace skr::cuda {

/// The launch of map/map_transposed.cuh for a plan whose transposed axis is `axis`.
Launch plan_transposed(const MapPlan& plan, size_t axis);

}  // namespace skr::cuda
