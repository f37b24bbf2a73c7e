// The C ABI's views, creation, reductions and selections, as calls on Values that throw Failure.
#pragma once

#include "skerry/create.h"
#include "skerry/select.h"
#include "support/grid.hpp"

namespace test {

inline constexpr skr_slice whole_axis{SKR_SLICE_ALL, 0, 0, 0};
inline constexpr skr_slice new_axis{SKR_SLICE_NEW_AXIS, 0, 0, 0};
constexpr skr_slice at(int64_t index) { return {SKR_SLICE_INDEX, index, 0, 0}; }
constexpr skr_slice range(int64_t start, int64_t count, int64_t step = 1) {
  return {SKR_SLICE_RANGE, start, count, step};
}

Value slice(const Value& array, const Slices& slices);
/// No axes reverses them.
Value transpose(const Value& array, const Shape& axes = {});
Value diagonal(const Value& array, int64_t first, int64_t second, int64_t offset);
Value windows(const Value& array, int64_t length, int64_t step, int64_t axis);
Value broadcast(const Value& array, const Shape& shape);
Value reshape(const Value& array, const Shape& shape);

Value sequence(skr_dtype dtype, const Shape& shape, Number start = 0, Number step = 1);
Value concatenate(const std::vector<Value>& arrays, int64_t axis, skr_dtype dtype);

/// In the array's type, over all its axes or over `axes`.
Value reduce(skr_reduction reduction, const Value& array);
Value reduce(skr_reduction reduction, const Value& array, const Shape& axes, double correction = 0);
Value reduce_as(skr_reduction reduction, skr_dtype dtype, const Value& array, const Shape& axes,
                bool keepdims = false, double correction = 0);
Value cumulate(skr_reduction reduction, const Value& array, int64_t axis);

Value gather(const Value& array, const Value& indices, int64_t axis);
Value where(const Value& mask);

/// The only element of an array.
Number item(const Value& array);

}  // namespace test
