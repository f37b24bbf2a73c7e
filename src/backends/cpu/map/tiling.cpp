#include "backends/cpu/map/tiling.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/arithmetic.hpp"

namespace skr::cpu {
namespace {

constexpr int64_t shortest_looped_row = 24;

bool has_short_rows(const Tile& tile) {
  return tile.extent.back() < shortest_looped_row && tile.count > 4 * tile.extent.back();
}

/// Reads four columns at a time from end to end. Going by rows would come back to each cache line
/// many times, and where `step` is a power of two those lines evict one another.
template <class T>
void gather_transposed(T* __restrict to, const T* from, int64_t rows, int64_t columns,
                       int64_t step) {
  constexpr int64_t together = 4;
  int64_t first = 0;
  for (; first + together <= columns; first += together) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t i = 0; i < together; ++i) {
        to[row * columns + first + i] = from[(first + i) * step + row];
      }
    }
  }
  for (; first < columns; ++first) {
    for (int64_t row = 0; row < rows; ++row) {
      to[row * columns + first] = from[first * step + row];
    }
  }
}

}  // namespace

int64_t Tile::offset(const Dims& strides) const {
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
    extent.back() = std::min<int64_t>(shape.back(), 32);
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

/// Calls `row(its place in the tile, its offset in the operand)` for each run along the last axis.
template <class Row>
void TileMover::for_each_row(const Tile& tile, const Row& row) const {
  const size_t outer = tile.extent.size() - 1;
  Dims position(outer, 0);
  int64_t offset = 0;
  for (int64_t packed = 0; packed < tile.count; packed += tile.extent.back()) {
    row(packed, offset);
    for (size_t axis = outer; axis-- > 0;) {
      offset += strides_[axis];
      if (++position[axis] < tile.extent[axis]) {
        break;
      }
      offset -= std::exchange(position[axis], 0) * strides_[axis];
    }
  }
}

std::optional<int64_t> TileMover::transposed_rows(const Tile& tile) const {
  for (size_t axis = 0; axis + 1 < tile.extent.size(); ++axis) {
    if (strides_[axis] == 1 && strides_.back() > 1 && tile.extent[axis] >= 4 &&
        tile.extent[axis] * tile.extent.back() == tile.count) {
      return tile.extent[axis];
    }
  }
  return std::nullopt;
}

const int64_t* TileMover::offsets(const Tile& tile) {
  if (tile.extent != tabled_extent_) {
    tabled_extent_ = tile.extent;
    offsets_.resize(static_cast<size_t>(tile.count));
    // Each axis repeats the table of those after it, a stride further on each time.
    int64_t* table = offsets_.data();
    int64_t done = 1;
    for (size_t axis = tile.extent.size(); axis-- > 0; done *= tile.extent[axis]) {
      const int64_t stride = strides_[axis];
      for (int64_t i = done, end = done * tile.extent[axis]; i < end; ++i) {
        table[i] = table[i - done] + stride;
      }
    }
  }
  return offsets_.data();
}

void TileMover::gather(std::byte* packed, const std::byte* strided, const Tile& tile) {
  with_width(bytes_, [&]<class T>(T) {
    T* __restrict to = reinterpret_cast<T*>(packed);
    const T* from = reinterpret_cast<const T*>(strided);
    if (has_short_rows(tile)) {
      const int64_t* table = offsets(tile);
#pragma GCC unroll 8
      for (int64_t i = 0, count = tile.count; i < count; ++i) {
        to[i] = from[table[i]];
      }
      return;
    }
    const int64_t length = tile.extent.back();
    const int64_t step = strides_.back();
    if (const std::optional<int64_t> rows = transposed_rows(tile)) {
      gather_transposed(to, from, *rows, length, step);
      return;
    }
    for_each_row(tile, [=](int64_t at, int64_t offset) {
      if (step == 1) {
        std::copy_n(from + offset, length, to + at);
      } else if (step == 0) {
        std::fill_n(to + at, length, T(from[offset]));
      } else {
        for (int64_t i = 0; i < length; ++i) {
          to[at + i] = from[offset + i * step];
        }
      }
    });
  });
}

void TileMover::scatter(std::byte* strided, const std::byte* packed, const Tile& tile) {
  with_width(bytes_, [&]<class T>(T) {
    T* to = reinterpret_cast<T*>(strided);
    const T* from = reinterpret_cast<const T*>(packed);
    if (has_short_rows(tile)) {
      const int64_t* table = offsets(tile);
      for (int64_t i = 0, count = tile.count; i < count; ++i) {
        to[table[i]] = from[i];
      }
      return;
    }
    const int64_t length = tile.extent.back();
    const int64_t step = strides_.back();
    for_each_row(tile, [=](int64_t at, int64_t offset) {
      if (step == 1) {
        std::memmove(to + offset, from + at, static_cast<size_t>(length) * sizeof(T));
      } else {
        for (int64_t i = 0; i < length; ++i) {
          to[offset + i * step] = from[at + i];
        }
      }
    });
  });
}

void TileMover::count(std::byte* packed, int64_t first, const Tile& tile) {
  const int64_t* table = offsets(tile);
  std::transform(table, table + tile.count, reinterpret_cast<int64_t*>(packed),
                 [=](int64_t offset) { return first + offset; });
}

}  // namespace skr::cpu
