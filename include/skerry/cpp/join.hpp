// Rolling, padding and repeating.
#ifndef SKERRY_CPP_JOIN_HPP
#define SKERRY_CPP_JOIN_HPP

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "skerry/cpp/convolve.hpp"
#include "skerry/cpp/promotion.hpp"
#include "skerry/join.h"

namespace skerry {

/// Moves each element `shift` places towards the end of `axis`, and round to its start.
inline Computed roll(const Array& array, std::int64_t shift, std::int64_t axis) {
  return detail::array_of(skr_roll, array.handle(), shift, axis);
}

/// Adds `before[i]` elements at the start of each axis i, and `after[i]` at its end. The result has
/// the array's type, and `fill` is cast to it as by `assign`.
inline Computed pad(const Array& array, const std::vector<std::int64_t>& before,
                    const std::vector<std::int64_t>& after, Boundary boundary = Boundary::fill,
                    const Operand& fill = 0) {
  if (before.size() != after.size()) {
    throw Error(SKR_ERROR_SHAPE, "there are " + std::to_string(before.size()) +
                                     " widths to pad before, but " + std::to_string(after.size()) +
                                     " after");
  }
  return detail::array_of(skr_pad, array.handle(), detail::count_of(before), before.data(),
                          after.data(), static_cast<skr_boundary>(boundary),
                          detail::Operands::fitting(fill, array.dtype()));
}

/// Adds `width` elements at both ends of every axis.
inline Computed pad(const Array& array, std::int64_t width, Boundary boundary = Boundary::fill,
                    const Operand& fill = 0) {
  const std::vector<std::int64_t> widths(static_cast<std::size_t>(array.rank()), width);
  return pad(array, widths, widths, boundary, fill);
}

/// The whole array, so many times along each of its last axes.
inline Computed tile(const Array& array, const std::vector<std::int64_t>& counts) {
  return detail::array_of(skr_tile, array.handle(), detail::count_of(counts), counts.data());
}

// Each element, all alike or each by its own count. Without an axis the result is one row.
inline Computed repeat(const Array& array, std::int64_t count, std::int64_t axis = SKR_AXIS_FLAT) {
  return detail::array_of(skr_repeat, array.handle(), count, axis);
}
inline Computed repeat(const Array& array, const Array& counts, std::int64_t axis = SKR_AXIS_FLAT) {
  return detail::array_of(skr_repeat_each, array.handle(), counts.handle(), axis);
}

}  // namespace skerry

#endif
