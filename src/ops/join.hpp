#pragma once

#include "schedule/placement.hpp"

/// Arrays put together from parts, as skr_concatenate and skerry/join.h define them.
namespace skr {

Array concatenate(Backends& backends, std::span<const Array> arrays, int64_t axis, DType type);
Array roll(Backends& backends, const Array& array, int64_t shift, int64_t axis);
Array pad(Backends& backends, const Array& array, const Dims& before, const Dims& after,
          Boundary boundary, const Array& fill);

}  // namespace skr
