#pragma once

#include <optional>

#include "plan/expression.hpp"

namespace skr::cpu {

/// The elements in a tile that suits any expression: a few registers of this many f64 fit the
/// first-level cache.
constexpr int64_t tile_capacity = 512;

/// The bytes of the widest of an expression's values.
int64_t widest_value(const Expression& expression);
/// Narrower values and fewer of them allow a larger tile, over which each step's call is spread.
int64_t tile_capacity_for(const Expression& expression);

/// Where a box starts for an operand with these strides.
int64_t offset_of(const Dims& origin, const Dims& strides);

/// A box of positions, whose values are held in row-major order.
struct Tile {
  Dims origin;
  Dims extent;
  int64_t count = 0;

  /// Where the tile starts for an operand with these strides.
  int64_t offset(const Dims& strides) const { return offset_of(origin, strides); }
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

}  // namespace skr::cpu
