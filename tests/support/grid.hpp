// Arrays on the host, and plain-loop references for what the library does with them.
#pragma once

#include <span>

#include "skerry/reduce.h"
#include "skerry/view.h"
#include "support/numbers.hpp"

namespace test {

using Slices = std::vector<skr_slice>;

/// A row-major array on the host.
struct Grid {
  skr_dtype dtype = SKR_F64;
  Shape shape;
  Numbers values;

  /// 0, 1, 2... in i64, or cast to another type.
  static Grid counting(const Shape& shape, skr_dtype dtype = SKR_I64);
  /// Repeatable whole numbers in [least, most], cast to `dtype`.
  static Grid whole(skr_dtype dtype, const Shape& shape, int64_t least, int64_t most);
  /// Repeatable numbers in [least, most), rounded to `dtype`.
  static Grid real(skr_dtype dtype, const Shape& shape, double least, double most);
  /// Values from any_value, with one in eight from edges_of.
  static Grid varied(skr_dtype dtype, const Shape& shape, uint64_t seed = 0);
  static Grid read(const Value& array);

  Value upload() const { return test::upload(dtype, shape, values); }
  Grid cast(skr_dtype to) const;
};

/// Whether an array has `expected`'s type, shape and values. NaNs match each other. With a
/// tolerance, which is relative to each expected value, so do the two zeros.
testing::AssertionResult holds(const Value& array, const Grid& expected, Number tolerance = 0);

// As their namesakes in the C ABI, but with no negative axes or starts.
Grid slice(const Grid& grid, const Slices& slices);
Grid transpose(const Grid& grid, const Shape& axes);
Grid diagonal(const Grid& grid, size_t first, size_t second, int64_t offset);
Grid windows(const Grid& grid, int64_t length, int64_t step, size_t axis);
Grid broadcast(const Grid& grid, const Shape& shape);
Grid reduce(skr_reduction reduction, const Grid& grid, const Shape& axes, double correction = 0);
Grid cumulate(skr_reduction reduction, const Grid& grid, int64_t axis);

/// Lets `change` rewrite each line of elements along `axis`.
Grid map_lines(const Grid& grid, int64_t axis,
               const std::function<void(std::span<Number>)>& change);

/// 0, 1, 2... up to `rank`.
Shape all_axes(size_t rank);

}  // namespace test
