#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "plan/planes.hpp"
#include "plan/portable/boundary.hpp"

namespace skr {

using portable::Boundary;

/// How a separable plan forms its sums, so that a filter can keep a flat region's value.
struct SumForm {
  enum Kind : uint8_t {
    Products,
    /// Each pass weighs the steps from each element to the next, and adds the middle element. The
    /// masks have odd lengths, and their last weights aren't used.
    Steps,
    /// All of a mask's weights are equal, and the sum is divided by `divisor`.
    Mean,
    /// The same for f32, in f64 until after the division.
    WideMean,
  };

  Kind kind = Products;
  double divisor = 1;
};

/// output[b, y, x] = the sum over i and j of image[b, y + i - top, x + j - left] * mask[i, j],
/// where `boundary` says what lies outside the image. The type is f32, f64 or i64.
///
/// The image and the output have a column stride of 1 and don't overlap. Nothing is empty.
struct CorrelationPlan {
  enum class Method : uint8_t {
    Direct,
    /// Floats only, and at most `largest_fft_mask` along each side. It is as accurate as the direct
    /// method: see portable/verdict.hpp.
    Fft,
    /// `mask` is one column and `row_mask` one row, each of at most `largest_separable_mask`.
    Separable,
    /// As Fft, by 1-D transforms, for a mask of one row within the back end's longest_line_mask().
    LineFft,
  };
  static constexpr int64_t largest_fft_mask = 1024;
  static constexpr int64_t largest_separable_mask = 65;
  /// With several channels, mask_columns() is at most this.
  static constexpr int64_t widest_interleaved_mask = 129;

  DType type = DType::F64;
  int64_t batch = 1;
  Planes image;
  Planes mask;
  Planes output;
  /// The masks are in host memory, valid only during the call, whatever the back end.
  bool mask_on_host = false;
  Method method = Method::Direct;
  Planes row_mask{};
  SumForm form{};
  int64_t top = 0;  ///< these two may be negative
  int64_t left = 0;
  Boundary boundary = Boundary::Nearest;
  uint64_t fill = 0;  ///< in the low bytes
  /// Only for Separable: a row interleaves this many rows, each with its own sums and boundary. The
  /// planes' columns and `left` count elements, not pixels.
  int64_t channels = 1;

  /// The width of what one output reads.
  int64_t mask_columns() const {
    return method == Method::Separable ? (row_mask.columns - 1) * channels + 1 : mask.columns;
  }
  /// Whether any output reads outside the image.
  bool is_padded() const {
    return top > 0 || left > 0 || output.rows + mask.rows - 1 - top > image.rows ||
           output.columns + mask_columns() - 1 - left > image.columns;
  }

  /// Copies one of the masks, which must be on the host, in row-major order. One that
  /// `explain` has left with no address isn't read.
  void pack(const Planes& weights, std::byte* packed) const;
};

}  // namespace skr
