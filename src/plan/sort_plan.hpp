#pragma once

#include <cstddef>

#include "base/dtype.hpp"

namespace skr {

/// Stably sorts each row of a dense matrix that isn't empty, in the order of portable::sort_key.
struct SortPlan {
  DType type = DType::F64;
  int64_t rows = 0;
  int64_t length = 0;
  const std::byte* values = nullptr;
  /// The output holds each element's old place in its row, as i64, instead of its value.
  bool gives_indices = false;
  std::byte* output = nullptr;
};

}  // namespace skr
