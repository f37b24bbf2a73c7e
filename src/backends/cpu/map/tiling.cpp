#include "backends/cpu/map/tiling.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace skr::cpu {

int64_t widest_value(const Expression& expression) {
  int64_t widest = 1;
  for (const Step& step : expression.steps) {
    widest = std::max<int64_t>(widest, size_of(step.type));
  }
  return widest;
}

int64_t tile_capacity_for(const Expression& expression) {
  const size_t steps = expression.steps.size();
  return (steps <= 3 ? 4 : steps <= 5 ? 2 : 1) * tile_capacity * 8 / widest_value(expression);
}

int64_t offset_of(const Dims& origin, const Dims& strides) {
  int64_t total = 0;
  for (size_t axis = 0; axis < origin.size(); ++axis) {
    total += origin[axis] * strides[axis];
  }
  return total;
}

bool Tile::is_contiguous_in(const Dims& strides) const {
  int64_t step = 1;
  for (size_t axis = extent.size(); axis-- > 0; step *= extent[axis]) {
    if (extent[axis] != 1 && strides[axis] != step) {
      return false;
    }
  }
  return true;
}

Tiling::Tiling(const Dims& shape, const Dims& extent) : shape_(shape), extent_(extent) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    count_ *= divide_up(shape[axis], extent[axis]);
  }
}

Dims Tiling::best_extent(const Dims& shape, std::optional<size_t> across, int64_t capacity) {
  Dims extent(shape.size(), 1);
  if (across) {
    extent.back() = std::min<int64_t>(shape.back(), 64);
    extent[*across] = std::min(shape[*across], capacity / extent.back());
    return extent;
  }
  for (size_t axis = shape.size(); axis-- > 0 && capacity > 1; capacity /= extent[axis]) {
    extent[axis] = std::min(shape[axis], capacity);
  }
  return extent;
}

void Tiling::clip(Tile& tile) const {
  tile.count = 1;
  for (size_t axis = 0; axis < shape_.size(); ++axis) {
    tile.extent[axis] = std::min(extent_[axis], shape_[axis] - tile.origin[axis]);
    tile.count *= tile.extent[axis];
  }
}

Tile Tiling::at(int64_t number) const {
  Tile tile{Dims(shape_.size(), 0), extent_};
  for (size_t axis = shape_.size(); axis-- > 0 && number > 0;) {
    const int64_t along = divide_up(shape_[axis], extent_[axis]);
    tile.origin[axis] = number % along * extent_[axis];
    number /= along;
  }
  clip(tile);
  return tile;
}

void Tiling::advance(Tile& tile) const {
  for (size_t axis = shape_.size(); axis-- > 0; tile.origin[axis] = 0) {
    tile.origin[axis] += extent_[axis];
    if (tile.origin[axis] < shape_[axis]) {
      break;
    }
  }
  clip(tile);
}

}  // namespace skr::cpu
