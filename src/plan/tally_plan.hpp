#pragma once

#include <cstddef>

#include "base/dtype.hpp"

namespace skr {

/// totals[o, indices[i], c] += values[o, i, c], for dense operands that aren't empty. The time and
/// the scratch memory follow the values, however many bins there are.
///
/// Integers wrap. A total of floats is kept in f64 until it is stored, and has the same bits on
/// every run and with any number of threads.
struct TallyPlan {
  /// Any integer type. An index that is negative, or isn't below `bins`, is skipped.
  DType index_type = DType::I64;
  const std::byte* indices = nullptr;
  int64_t count = 0;
  int64_t bins = 0;
  int64_t outer = 1;
  int64_t inner = 1;
  /// Of the values and the totals: any but bool.
  DType type = DType::I64;
  /// Null for ones. The type is then i64, and `outer` and `inner` are 1.
  const std::byte* values = nullptr;
  std::byte* totals = nullptr;
};

}  // namespace skr
