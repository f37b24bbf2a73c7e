#pragma once

#include <optional>

#include "schedule/placement.hpp"

/// Selections by index and by mask, as skerry/select.h defines them. No axis means flat indices.
namespace skr {

Array gather(Backends& backends, const Array& array, const Array& indices,
             std::optional<int64_t> axis);
void scatter(Backends& backends, const Array& target, const Array& indices,
             std::optional<int64_t> axis, const Array& values);

Array where(Backends& backends, const Array& mask);
Array compress(Backends& backends, const Array& array, const Array& mask);

}  // namespace skr
