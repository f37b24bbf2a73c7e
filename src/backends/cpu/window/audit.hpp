// Finishes a tile that its transforms left unsettled, as plan/portable/verdict.hpp describes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "plan/portable/verdict.hpp"

namespace skr::cpu {

/// A mask in the forms that an audit reads.
template <class T>
struct AuditedMask {
  AuditedMask(std::vector<T> row_major, int64_t row_count);

  int64_t rows;
  int64_t columns;
  std::vector<T> weights;
  std::vector<T> reversed;           ///< the same from last to first
  portable::MaskSurvey<T> survey{};  ///< but for the spectrum's peak
};

/// A tile's outputs and the pixels that they read, each row-major with the same stride, which is a
/// whole number of cache lines. Both have `spare_rows` more, whose values don't matter.
template <class T>
struct Audit {
  static constexpr int64_t spare_rows = 16;
  /// The least by which the stride exceeds the width of the pixels.
  static constexpr int64_t spare_columns = 16;

  const AuditedMask<T>& mask;
  portable::Verdict<T> verdict;
  /// Fills in a row of the pixels, which an audit often doesn't need.
  std::function<void(int64_t row)> read_row;
  const T* pixels;
  T* outputs;
  int64_t stride;
  int64_t rows;  ///< of output
  int64_t columns;
};

void finish(const Audit<float>& audit);
void finish(const Audit<double>& audit);

}  // namespace skr::cpu
