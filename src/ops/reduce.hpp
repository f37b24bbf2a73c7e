#pragma once

#include <bitset>
#include <optional>

#include "schedule/placement.hpp"

namespace skr {

/// With no axes given, every bit is set, even the one that no axis has.
using Axes = std::bitset<max_rank + 1>;
Axes check_axes(const std::optional<Dims>& given, const Dims& shape);

struct ReduceOptions {
  std::optional<Dims> axes{};  ///< all of them by default
  bool keepdims = false;
  double correction = 0;
};

/// As skr_reduce.
Array reduce(Backends& backends, Reduction reduction, const Array& array, DType type,
             const ReduceOptions& options = {});

/// As skr_cumulate.
Array cumulate(Backends& backends, Reduction reduction, const Array& array, int64_t axis,
               DType type);

/// As skr_diff.
Array diff(Backends& backends, const Array& array, int64_t order, int64_t axis, DType type);

}  // namespace skr
