// Shapes, and the slices that a view takes from their axes.
#ifndef SKERRY_CPP_SHAPE_HPP
#define SKERRY_CPP_SHAPE_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "skerry/cpp/core.hpp"
#include "skerry/view.h"

namespace skerry {

using Shape = std::vector<std::int64_t>;

namespace detail {

inline std::string text_of(const Shape& shape) {
  std::string text = "[";
  for (const std::int64_t extent : shape) {
    text += text.size() > 1 ? ", " : "";
    text += std::to_string(extent);
  }
  return text += "]";
}

/// The extents, with any -1 replaced so that they hold `count` elements.
inline Shape completed(const Shape& extents, std::int64_t count) {
  Shape whole = extents;
  const auto open = std::find(whole.begin(), whole.end(), -1);
  if (open == whole.end()) {
    return whole;
  }
  if (std::count(open, whole.end(), -1) > 1) {
    throw Error(SKR_ERROR_SHAPE, "only one extent of " + text_of(extents) + " may be -1");
  }
  *open = 1;
  std::int64_t left = count;
  for (const std::int64_t extent : whole) {
    if (extent <= 0 || left % extent != 0) {
      throw Error(
          SKR_ERROR_SHAPE,
          std::to_string(count) + " elements give no extent for the -1 in " + text_of(extents));
    }
    left /= extent;
  }
  *open = left;
  return whole;
}

}  // namespace detail

/// What a view takes from one axis. An integer takes that element, and drops the axis. A negative
/// position counts from the end, and one outside the axis is SKR_ERROR_INDEX.
class Slice {
 public:
  Slice(std::int64_t index) : slice_{SKR_SLICE_INDEX, index, 0, 0} {}
  template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
  Slice(T) = delete;

  static Slice all() { return {SKR_SLICE_ALL, 0, 0, 0}; }
  static Slice new_axis() { return {SKR_SLICE_NEW_AXIS, 0, 0, 0}; }
  static Slice counted(std::int64_t start, std::int64_t count, std::int64_t step = 1) {
    return {SKR_SLICE_RANGE, start, count, step};
  }

  /// From `start` up to, but without, `stop`.
  static Slice range(std::int64_t start, std::int64_t stop, std::int64_t step = 1) {
    Slice slice = from(start, step);
    slice.stop_ = stop;
    return slice;
  }

  /// To the end of the axis, or with a negative step to its start.
  static Slice from(std::int64_t start, std::int64_t step = 1) {
    Slice slice = counted(start, 0, step);
    slice.is_counted_ = false;
    return slice;
  }

 private:
  friend class Array;
  Slice(skr_slice_kind kind, std::int64_t start, std::int64_t count, std::int64_t step)
      : slice_{kind, start, count, step} {}

  /// The ABI's form of each. `shape` is called only if a count depends on it.
  template <class GetShape>
  static std::vector<skr_slice> resolve(const std::vector<Slice>& slices, const GetShape& shape) {
    const bool are_counted = std::all_of(slices.begin(), slices.end(),
                                         [](const Slice& each) { return each.is_counted_; });
    const Shape extents = are_counted ? Shape() : shape();
    std::vector<skr_slice> plain;
    plain.reserve(slices.size());
    std::size_t axis = 0;
    for (const Slice& each : slices) {
      const bool is_ready = each.is_counted_ || axis >= extents.size();  // The ABI refuses extras.
      plain.push_back(is_ready ? each.slice_ : each.counted_in(extents, axis));
      axis += each.slice_.kind == SKR_SLICE_NEW_AXIS ? 0 : 1;
    }
    return plain;
  }

  skr_slice counted_in(const Shape& shape, std::size_t axis) const {
    const std::int64_t extent = shape[axis];
    const auto place = [&](std::int64_t position) {
      if (position < -extent || position > extent) {
        throw Error(SKR_ERROR_INDEX, std::to_string(position) + " is out of range for axis " +
                                         std::to_string(axis) + " of shape " +
                                         detail::text_of(shape));
      }
      return position < 0 ? position + extent : position;
    };
    const std::int64_t step = slice_.step;
    // The ABI refuses a step of 0, and an empty axis can be reversed.
    if (step == 0 || (extent == 0 && !stop_ && slice_.start == -1)) {
      return slice_;
    }
    const std::int64_t start = place(slice_.start);
    const std::int64_t end = step > 0 ? extent : -1;
    const std::int64_t distance = (stop_ ? place(*stop_) : end) - start;
    const std::int64_t direction = step > 0 ? 1 : -1;
    const std::int64_t count = distance * direction > 0 ? (distance - direction) / step + 1 : 0;
    return {SKR_SLICE_RANGE, start, count, step};
  }

  skr_slice slice_;
  std::optional<std::int64_t> stop_;
  bool is_counted_ = true;
};

}  // namespace skerry

#endif
