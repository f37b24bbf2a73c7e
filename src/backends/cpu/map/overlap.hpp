#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include "backends/cpu/map/copy_loops.hpp"
#include "backends/cpu/map/tiling.hpp"
#include "base/index_map.hpp"

namespace skr::cpu {

/// The positions of a tile that lie in a box.
class Overlap {
 public:
  void find(const Tile& tile, const Box& box) {
    low_ = high_ = tile.extent;
    is_empty_ = false;
    is_whole_ = true;
    for (size_t axis = 0; axis < low_.size(); ++axis) {
      low_[axis] = std::max<int64_t>(box.low[axis] - tile.origin[axis], 0);
      high_[axis] = std::min(box.high(axis) - tile.origin[axis], tile.extent[axis]);
      is_empty_ = is_empty_ || low_[axis] >= high_[axis];
      is_whole_ = is_whole_ && high_[axis] - low_[axis] == tile.extent[axis];
    }
  }

  bool is_empty() const { return is_empty_; }
  bool is_whole() const { return is_whole_; }

  /// Calls `use(origin, extent)` on the overlap, counting from the tile's start. It isn't empty.
  template <class Use>
  void with_inside(const Use& use) const {
    Dims extent = high_;
    std::ranges::transform(high_, low_, extent.begin(), std::minus());
    use(low_, extent);
  }

  /// The same for each of the boxes that make up the rest of the tile.
  template <class Use>
  void for_each_outside(const Tile& tile, const Use& use) const {
    Dims origin(low_.size(), 0);
    Dims extent = tile.extent;
    for (size_t axis = 0; axis < low_.size(); ++axis) {
      for (const auto& [first, end] :
           {std::pair(int64_t{0}, low_[axis]), std::pair(high_[axis], tile.extent[axis])}) {
        origin[axis] = first;
        extent[axis] = end - first;
        if (first < end) {
          use(origin, extent);
        }
      }
      origin[axis] = low_[axis];
      extent[axis] = high_[axis] - low_[axis];
    }
  }

  /// Calls `run(its place in the tile, its length, its offset from the tile's start)` for each run
  /// along the last axis, in order. It isn't empty.
  template <class Run>
  void for_each_run(const Tile& tile, const Dims& strides, const Run& run) const {
    const size_t last = low_.size() - 1;
    const Dims packing = dense_strides(tile.extent);
    Dims position = low_;
    int64_t packed = 0;
    int64_t offset = 0;
    for (size_t axis = 0; axis <= last; ++axis) {
      packed += low_[axis] * packing[axis];
      offset += low_[axis] * strides[axis];
    }
    for (size_t axis = 0; axis != SIZE_MAX;) {
      run(packed, high_[last] - low_[last], offset);
      for (axis = last; axis-- > 0;) {
        const int64_t step = ++position[axis] < high_[axis] ? 1 : low_[axis] + 1 - high_[axis];
        packed += step * packing[axis];
        offset += step * strides[axis];
        if (step == 1) {
          break;
        }
        position[axis] = low_[axis];
      }
    }
  }

 private:
  Dims low_;
  Dims high_;
  bool is_empty_ = false;
  bool is_whole_ = true;
};

/// Writes a scalar `count` times.
inline void fill(std::byte* to, int64_t count, DType type, ScalarBits bits) {
  with_width(size_of(type), [&]<class T>(T value) {
    std::memcpy(&value, bits.data(), sizeof value);
    std::fill_n(reinterpret_cast<T*>(to), count, value);
  });
}

/// Copies `count` elements that are `stride` apart to consecutive places.
inline void copy_run(std::byte* to, const std::byte* from, int64_t count, int64_t stride,
                     int64_t bytes) {
  with_width(bytes, [&]<class T>(T) {
    T* target = reinterpret_cast<T*>(to);
    const T* source = reinterpret_cast<const T*>(from);
    if (stride == 1 && count > 4) {
      copy_row(to, from, static_cast<size_t>(count) * sizeof(T));
      return;
    }
    for (int64_t i = 0; i < count; ++i) {
      target[i] = source[i * stride];
    }
  });
}

}  // namespace skr::cpu
