#pragma once

#include "ops/reduce.hpp"

namespace skr::linalg {

enum class NormKind : uint8_t { Euclidean, Order, Nuclear };

/// As skr_norm.
Array norm(Backends& backends, const Array& array, NormKind kind, double order,
           const ReduceOptions& options);

/// Of the magnitudes, in a float type.
Array sum_of_squares(Backends& backends, const Array& array, DType type,
                     const ReduceOptions& options);

}  // namespace skr::linalg
