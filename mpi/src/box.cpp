#include "box.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace skr::mpi {

int64_t bytes_of(DType type) {
  return skerry::detail::bits_of(type) / (skerry::detail::is_complex(type) ? 4 : 8);
}

int64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Box Box::within(const Box& outer) const {
  Box box = *this;
  std::ranges::transform(start, outer.start, box.start.begin(), std::minus());
  return box;
}

Array view_of(const Array& array, const Box& box) {
  std::vector<skerry::Slice> slices;
  slices.reserve(box.shape.size());
  for (size_t axis = 0; axis < box.shape.size(); ++axis) {
    slices.push_back(skerry::Slice::counted(box.start[axis], box.shape[axis]));
  }
  return array.slice(slices);
}

std::vector<Overlap> overlaps(const Box& held, const Box& wanted, const Shape& shape) {
  std::vector<Overlap> found(1);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<Overlap> longer;
    for (const int64_t shift : {-shape[axis], int64_t{0}, shape[axis]}) {
      const int64_t start = held.start[axis] + shift;
      const int64_t first = std::max(start, wanted.start[axis]);
      const int64_t end =
          std::min(start + held.shape[axis], wanted.start[axis] + wanted.shape[axis]);
      if (first >= end) {
        continue;
      }
      for (Overlap overlap : found) {
        overlap.held.start.push_back(first - start);
        overlap.held.shape.push_back(end - first);
        overlap.wanted.start.push_back(first - wanted.start[axis]);
        overlap.wanted.shape.push_back(end - first);
        overlap.wraps = overlap.wraps || shift != 0;
        longer.push_back(std::move(overlap));
      }
    }
    found = std::move(longer);
  }
  return found;
}

Slabs::Slabs(Shape shape, int64_t most, bool column_major)
    : shape_(std::move(shape)),
      steps_(shape_.size(), 1),
      position_(shape_.size(), 0),
      column_major_(column_major),
      is_done_(count_of(shape_) == 0) {
  for (size_t nth = 0; nth < shape_.size() && !is_done_; ++nth) {
    const size_t axis = column_major_ ? nth : shape_.size() - 1 - nth;
    steps_[axis] = std::clamp<int64_t>(most, 1, shape_[axis]);
    most /= shape_[axis];
  }
}

std::optional<Box> Slabs::next() {
  if (is_done_) {
    return std::nullopt;
  }
  Box slab{position_, steps_};
  for (size_t nth = 0; nth < shape_.size(); ++nth) {
    slab.shape[nth] = std::min(steps_[nth], shape_[nth] - position_[nth]);
  }
  is_done_ = true;
  for (size_t nth = 0; nth < shape_.size() && is_done_; ++nth) {
    const size_t axis = column_major_ ? nth : shape_.size() - 1 - nth;
    position_[axis] += steps_[axis];
    is_done_ = position_[axis] >= shape_[axis];
    position_[axis] = is_done_ ? 0 : position_[axis];
  }
  return slab;
}

}  // namespace skr::mpi
