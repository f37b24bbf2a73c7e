// A correlation or convolution held on the host, and its reference: explicit padding, then a sum in
// long double.
#pragma once

#include "support/array_calls.hpp"

namespace test {

inline constexpr std::array<skr_mode, 3> all_modes{SKR_MODE_FULL, SKR_MODE_SAME, SKR_MODE_VALID};
inline constexpr std::array<skr_boundary, 5> all_boundaries{
    SKR_BOUNDARY_FILL, SKR_BOUNDARY_WRAP, SKR_BOUNDARY_SYMMETRIC, SKR_BOUNDARY_NEAREST,
    SKR_BOUNDARY_MIRROR};

/// Where position `index` of a line of `extent` elements comes from, or -1 for the fill.
int64_t source_of(int64_t index, int64_t extent, skr_boundary boundary);

/// The ways to compute a result: the three skr_methods in their order, then a separable mask.
enum class Way { Auto, Direct, Fft, Separable };

/// A type, a mask's shape and a way, which is about what the GPU compiles a kernel for.
struct MaskCase {
  skr_dtype dtype = SKR_F64;
  Shape shape;
  Way way = Way::Direct;

  /// Repeatable weights in [least, most): one mask, or a column and a row. Integers are scaled up.
  std::vector<Grid> masks(double least = -1, double most = 1) const;
  skr_method method() const;
};

/// Every combination, but for the FFT of integers.
std::vector<MaskCase> mask_cases(const std::vector<skr_dtype>& dtypes,
                                 const std::vector<Shape>& shapes, const std::vector<Way>& ways);
std::ostream& operator<<(std::ostream& out, const MaskCase& mask);
/// Names each case of a suite as it prints.
inline const testing::PrintToStringParamName named;

struct Sliding {
  Grid image;
  std::vector<Grid> masks;  ///< one of rank 2, or a column and a row
  skr_method method = SKR_METHOD_AUTO;
  skr_mode mode = SKR_MODE_VALID;
  skr_boundary boundary = SKR_BOUNDARY_FILL;
  double fill = 0;
  bool flip = false;

  Shape mask_shape() const;
  Shape result_shape() const;
  skr_dtype result_type() const;

  /// Calls the library, on uploads or on arrays that hold the same values.
  Value run(skr_array into = 0) const;
  Value run(const Value& pixels, const std::vector<Value>& weights, skr_array into = 0) const;

  /// Whether `result` is within the bounds of docs/convolution.md. Where checking every output
  /// would be slow, it takes the four edges, a row and a column that cross every seam between
  /// tiles, and scattered outputs. A zero weight costs nothing, so a sparse mask is checked in
  /// full.
  testing::AssertionResult gives(const Value& result) const;
  testing::AssertionResult is_right() const { return gives(run()); }
};

std::ostream& operator<<(std::ostream& out, const Sliding& sliding);

/// Repeatable pixels: floats in [-1, 1), or integers of up to three digits.
Grid any_image(skr_dtype dtype, const Shape& shape);

}  // namespace test
