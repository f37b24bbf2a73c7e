#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/dtype.hpp"
#include "base/small_vector.hpp"

namespace skr {

constexpr size_t max_rank = 32;

/// One number for each axis: a shape, strides or a position.
using Dims = SmallVector<int64_t, 4>;

std::string to_string(const Dims& dims);

inline int64_t element_count(const Dims& shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) {
    count *= extent;
  }
  return count;
}

/// Throws unless the rank is allowed, no extent is negative, and byte offsets can't overflow.
void check_shape(const Dims& shape, DType type);

/// Row-major strides, in elements.
inline Dims dense_strides(const Dims& shape) {
  Dims strides = shape;
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

/// Element i of the result is `dims[order[i]]`.
Dims permuted(const Dims& dims, const Dims& order);

/// The axes from the largest stride to the smallest.
Dims memory_order(const Dims& strides);

/// An axis of `shape`, which counts from the end if it is negative; throws if there is none.
size_t check_axis(int64_t axis, const Dims& shape);

/// The shape that both broadcast to, aligned at their last axes; throws if there is none.
Dims broadcast_shapes(const Dims& a, const Dims& b);

/// Where a view's elements lie in a flat sequence. Strides and the offset count elements.
struct Layout {
  Layout() = default;
  Layout(Dims extents, Dims steps, int64_t start = 0)
      : shape(std::move(extents)), strides(std::move(steps)), offset(start) {}

  Dims shape;
  Dims strides;
  int64_t offset = 0;

  static Layout dense(const Dims& shape) { return {shape, dense_strides(shape), 0}; }

  size_t rank() const { return shape.size(); }
  int64_t count() const { return element_count(shape); }

  /// Row-major with no gaps, at any offset. So is any empty view.
  bool is_dense() const;

  /// The least and greatest position of an element. Meaningless for an empty view.
  int64_t lowest() const;
  int64_t highest() const;

  /// The strides that read this view as if it had `target`, which it must broadcast to.
  Dims strides_in(const Dims& target) const;

  friend bool operator==(const Layout&, const Layout&) = default;
};

inline bool Layout::is_dense() const {
  int64_t stride = 1;
  for (size_t axis = rank(); axis-- > 0;) {
    if (shape[axis] != 1 && strides[axis] != stride) {
      return count() == 0;
    }
    stride *= shape[axis];
  }
  return true;
}

inline int64_t Layout::lowest() const {
  int64_t position = offset;
  for (size_t axis = 0; axis < rank(); ++axis) {
    position += std::min<int64_t>(strides[axis], 0) * (shape[axis] - 1);
  }
  return position;
}

inline int64_t Layout::highest() const {
  int64_t position = offset;
  for (size_t axis = 0; axis < rank(); ++axis) {
    position += std::max<int64_t>(strides[axis], 0) * (shape[axis] - 1);
  }
  return position;
}

/// Whether two views of one sequence may share an element. False is certain, true is not; it is
/// exact for rectangular blocks of one row- or column-major array.
bool may_overlap(const Layout& a, const Layout& b);

/// Whether two positions of the view may name one element. False is certain.
bool may_repeat(const Layout& view);

}  // namespace skr
