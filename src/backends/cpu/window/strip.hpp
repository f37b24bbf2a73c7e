#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace skr::cpu {

constexpr int strip_rows = 8;
/// How far past the end of a line, and of a row of sums, `sum_products` may read and write.
constexpr int64_t strip_overrun_bytes = strip_rows * 64;

/// sums[y * stride + x] = the sum over i and j of lines[y + i][x + j * spacing] * mask[i, j].
/// There must be lines and room for `strip_rows` rows, even if fewer are wanted.
template <class T>
struct Strip {
  const T* const* lines;
  const T* mask;  ///< row-major
  int64_t mask_rows;
  int64_t mask_columns;
  T* sums;
  int64_t stride;  ///< whole cache lines
  int64_t rows;    ///< at most strip_rows
  int64_t columns;
  int64_t spacing = 1;  ///< more only for a mask of one row
  /// Lines to fetch into the cache meanwhile, or nulls.
  std::array<const std::byte*, strip_rows> upcoming{};
};

/// The order of an output's additions depends only on the mask's shape.
void sum_products(const Strip<float>& strip);
void sum_products(const Strip<double>& strip);
void sum_products(const Strip<uint64_t>& strip);

/// Loops over one line, for the forms of a separable sum. T is float or double.
template <class T>
struct LineLoops {
  /// steps[i] = to[i] - from[i]
  void (*subtract)(const T* to, const T* from, T* steps, int64_t count);
  void (*add)(const T* terms, T* sums, int64_t count);
  void (*divide)(T* sums, T divisor, int64_t count);
};

template <class T>
LineLoops<T> line_loops();

}  // namespace skr::cpu
