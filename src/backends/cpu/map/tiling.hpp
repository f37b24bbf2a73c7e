#pragma once

#include <optional>
#include <vector>

#include "base/layout.hpp"

namespace skr::cpu {

/// The most elements in a tile. A few registers of this many f64 fit the first-level cache.
constexpr int64_t tile_capacity = 512;

/// A box of positions, whose values are held in row-major order.
struct Tile {
  Dims origin;
  Dims extent;
  int64_t count = 0;

  /// Where the tile starts for an operand with these strides.
  int64_t offset(const Dims& strides) const;
  /// Whether such an operand's elements lie as the tile holds them.
  bool is_contiguous_in(const Dims& strides) const;
};

/// Cuts a shape into tiles, numbered in row-major order.
class Tiling {
 public:
  Tiling(const Dims& shape, const Dims& extent);

  /// The largest tile that fills the last axes first. With `across`, a squarer one that also runs
  /// along that axis, for an operand that is contiguous there.
  static Dims best_extent(const Dims& shape, std::optional<size_t> across = std::nullopt,
                          int64_t capacity = tile_capacity);

  int64_t count() const { return count_; }
  const Dims& extent() const { return extent_; }
  Tile at(int64_t number) const;
  /// Moves on to the next tile.
  void advance(Tile& tile) const;

 private:
  void clip(Tile& tile) const;

  Dims shape_;
  Dims extent_;
  int64_t count_ = 1;
};

/// Moves tiles between one strided operand and contiguous memory.
class TileMover {
 public:
  TileMover(const Dims& strides, int64_t element_bytes)
      : strides_(strides), bytes_(element_bytes) {}

  /// `strided` is the tile's first element.
  void gather(std::byte* packed, const std::byte* strided, const Tile& tile);
  void scatter(std::byte* strided, const std::byte* packed, const Tile& tile);
  /// Writes `first` plus each element's offset, as i64.
  void count(std::byte* packed, int64_t first, const Tile& tile);

 private:
  template <class Row>
  void for_each_row(const Tile& tile, const Row& row) const;
  /// For a tile of one plane whose columns are contiguous in the operand, how many rows it has.
  std::optional<int64_t> transposed_rows(const Tile& tile) const;
  /// Each element's offset. With rows too short for a loop of their own, one table does them all.
  const int64_t* offsets(const Tile& tile);

  const Dims& strides_;
  const int64_t bytes_;
  Dims tabled_extent_;
  std::vector<int64_t> offsets_;
};

}  // namespace skr::cpu
