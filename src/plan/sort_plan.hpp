#pragma once

#include <cstddef>

#include "base/dtype.hpp"

/// Work in the order of portable::sort_key. All operands are dense, and no output is empty.
namespace skr {

/// Stably sorts each row of a matrix.
struct SortPlan {
  DType type = DType::F64;
  int64_t rows = 0;
  int64_t length = 0;
  const std::byte* values = nullptr;
  /// The output holds each element's old place in its row, as i64, instead of its value.
  bool gives_indices = false;
  std::byte* output = nullptr;
};

/// Finds the elements that sorting each row would put at some places. A zero comes out positive.
struct RankPlan {
  static constexpr int64_t most_ranks = 16;

  DType type = DType::F64;
  int64_t rows = 0;
  int64_t length = 0;
  const std::byte* values = nullptr;
  /// i64 of shape [rows, count], each in [0, length). They come in any order, and may repeat.
  const std::byte* ranks = nullptr;
  int64_t count = 0;
  std::byte* output = nullptr;  ///< of shape [rows, count]
};

/// Finds, for each value, how many elements of a sorted row come before it.
struct SearchPlan {
  DType type = DType::F64;
  const std::byte* sorted = nullptr;
  int64_t length = 0;  ///< may be 0
  const std::byte* values = nullptr;
  int64_t count = 0;
  bool counts_equals = false;
  std::byte* output = nullptr;  ///< i64
};

}  // namespace skr
