#pragma once

#include <optional>

#include "schedule/placement.hpp"

namespace skr {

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

/// The running sum over all of an array's elements, in row-major order and in its shape.
Array running_total(Backends& backends, const Array& array, DType type);

}  // namespace skr
