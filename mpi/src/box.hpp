#pragma once

#include <optional>
#include <vector>

#include "skerry/cpp/ops.hpp"

namespace skr::mpi {

using skerry::Array;
using skerry::Device;
using skerry::DType;
using skerry::Shape;

int64_t bytes_of(DType type);
int64_t count_of(const Shape& shape);

/// The cells from `start` on. Along a periodic axis they may pass either end of the global array.
struct Box {
  Shape start;
  Shape shape;

  static Box whole(const Shape& shape) { return {Shape(shape.size(), 0), shape}; }

  int64_t count() const { return count_of(shape); }

  /// The same cells, counted from the start of `outer`.
  Box within(const Box& outer) const;
};

Array view_of(const Array& array, const Box& box);

/// Cells that one box holds and another wants, counted from the start of each.
struct Overlap {
  Box held;
  Box wanted;
  bool wraps = false;  ///< round an end of the global array
};

/// `held` lies inside the global `shape`, and `wanted` passes an end by at most one period.
std::vector<Overlap> overlaps(const Box& held, const Box& wanted, const Shape& shape);

/// Cuts a shape into boxes that follow each other in memory, each of at most `most` cells.
class Slabs {
 public:
  Slabs(Shape shape, int64_t most, bool column_major);

  std::optional<Box> next();

 private:
  Shape shape_;
  Shape steps_;
  Shape position_;
  bool column_major_;
  bool is_done_;
};

}  // namespace skr::mpi
