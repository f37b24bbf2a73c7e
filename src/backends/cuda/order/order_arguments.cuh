// The parameters of the kernels that pick by rank.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "plan/portable/order.hpp"

namespace skr::portable::order {

/// Each block has a tile of one plane's outputs, `width` columns wide.
struct TileArguments {
  Frame frame;
  /// A block's number has these digits, from the lowest: its channel, its tile across and down, its
  /// plane, and the rest of the batch.
  Divisor digits[7];
  i64 width;
  /// 0, or for a signal `width`: a tile's rows then follow one another along one row of the image.
  i64 lean;
  i64 tile_across;  ///< from one tile to the next
  i64 tile_down;
  /// The outputs that start at a column which is a multiple of 4 are aligned to 4 elements.
  i64 is_aligned;
};

struct BitPlaneArguments {
  static constexpr int most_rows = 64;

  TileArguments tiles;
  i32 bits;  ///< of a key
  i32 rank;
  u32 footprint[most_rows];  ///< for each row of each plane, a bit for each column
};

struct LineArguments {
  Frame frame;
  i64 along;     ///< the rows or the columns
  i64 segments;  ///< in a line
  i64 count;     ///< of all the segments
};

struct WalkArguments {
  enum Stage : i64 { Gather, Invert, Slide };

  Frame frame;
  Walk walk;
  Stage stage;
  i64 first_tile;
  i64 tiles;
  void* keys;
  const i64* places;
  i32* ordinals;
};

}  // namespace skr::portable::order
