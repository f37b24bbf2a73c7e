#pragma once

#include "skerry/reduce.h"
#include "split.hpp"

namespace skr::mpi {

/// Collective.
Array reduce(const Split& split, skr_reduction reduction, skr_array block, DType type,
             double correction);

}  // namespace skr::mpi
