#pragma once

#include <optional>

#include "schedule/placement.hpp"

/// Arrays made of copies, as skerry/join.h defines them. No axis means all the elements in a row.
namespace skr {

Array tile(Backends& backends, const Array& array, const Dims& counts);
Array repeat(Backends& backends, const Array& array, int64_t count, std::optional<int64_t> axis);
Array repeat_each(Backends& backends, const Array& array, const Array& counts,
                  std::optional<int64_t> axis);

}  // namespace skr
