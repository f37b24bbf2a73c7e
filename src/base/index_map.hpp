#pragma once

#include <optional>

#include "base/layout.hpp"

namespace skr {

/// The positions from `low` up to `low + extent` along each axis.
struct Box {
  static Box all(const Dims& shape) { return {Dims(shape.size(), 0), shape}; }

  int64_t high(size_t axis) const { return low[axis] + extent[axis]; }

  Dims low;
  Dims extent;

  friend bool operator==(const Box&, const Box&) = default;
};

/// The index along each axis of the element at a row-major position.
Dims index_at(int64_t position, const Dims& shape);

/// A view of a row-major array, as an affine function from the view's positions to the array's
/// indices. Slices, transposes, diagonals, broadcasts and reshapes that only split axes are such
/// functions.
class IndexMap {
 public:
  /// Nothing if a run of the view carries from one of the array's axes into another. The view has
  /// elements, and lies inside the array.
  static std::optional<IndexMap> of(const Layout& view, const Dims& shape);

  /// The view's elements, in memory where index 0 is at `offset` and the array's axes have these
  /// strides.
  Layout through(const Dims& strides, int64_t offset) const;

  /// The view's positions whose indices lie in `box`. If there are none, an extent is 0. Nothing if
  /// they aren't a box.
  std::optional<Box> positions_in(const Box& box) const;

  /// The box that the view fills, if it takes each element of one exactly once.
  std::optional<Box> image() const;

  /// The strides along the array's axes of something that has `strides` along the view's, and the
  /// offset of the image's first element. Only if there is an image.
  Layout inverse(const Dims& strides, int64_t offset) const;

 private:
  IndexMap(const Dims& extents, Dims first);

  int64_t move(size_t along, size_t axis) const { return moves_[along * first_.size() + axis]; }
  /// The least and the greatest index along an axis.
  std::pair<int64_t, int64_t> range(size_t axis) const;

  Dims extents_;
  Dims first_;
  SmallVector<int64_t, 16> moves_;
};

/// What `inner` reads at the positions that `outer` picks from its row-major order. Nothing if no
/// strides can express that.
std::optional<Layout> compose(const Layout& outer, const Layout& inner);

/// The shape of `outer` with one axis split in two, where that brings `compose` closer to success.
std::optional<Dims> finer_shape(const Layout& outer, const Dims& inner_shape);

/// The same elements in the same order, on as few axes as possible but at least one.
Layout merge_axes(const Layout& view);

/// The same elements under `shape`, which has as many. Nothing if no strides can express that.
std::optional<Layout> reshaped(const Layout& view, const Dims& shape);

/// The part of a view that lies in a box of its positions.
Layout part_of(const Layout& view, const Box& box);

/// The view without the repeats of a broadcast.
Layout distinct_part(Layout view);

}  // namespace skr
