#pragma once

#include <limits>

#include "plan/planes.hpp"

namespace skr {

/// output = left times right for each of a batch, all of the same type. The output is dense,
/// nothing is empty, and BLAS can read both operands.
struct MatmulPlan {
  /// BLAS counts in int.
  static constexpr int64_t largest_extent = std::numeric_limits<int>::max();

  /// With no extent above this, calling BLAS takes longer than the product.
  static constexpr int64_t largest_tiny = 8;

  DType type = DType::F64;
  int64_t batch = 1;
  Planes left;
  Planes right;
  Planes output;
};

/// How BLAS, which is column-major, sees the transpose of a matrix. It is asked for the transposed
/// product, with the operands swapped.
struct BlasMatrix {
  explicit BlasMatrix(const Planes& planes)
      : transposed(planes.column_stride != 1),
        leading(transposed ? planes.column_stride : planes.row_stride),
        usable((!transposed || planes.row_stride == 1) &&
               leading >= (transposed ? planes.rows : planes.columns) &&
               leading <= MatmulPlan::largest_extent && planes.batch_stride >= 0) {}

  bool transposed;
  int64_t leading;
  bool usable;
};

}  // namespace skr
