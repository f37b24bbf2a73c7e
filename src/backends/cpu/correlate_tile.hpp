#pragma once

#include <cstdint>

#include "backends/cpu/correlate_lines.hpp"
#include "plan/portable/magnitudes.hpp"

namespace skr::cpu {

/// Powers of two.
struct TileShape {
  static constexpr int64_t fewest_rows = 32;
  static constexpr int64_t fewest_columns = 16;
  static constexpr int64_t longest_side = 4096;
  static constexpr int64_t largest_area = int64_t{1} << 22;

  int64_t rows;
  int64_t columns;

  int64_t area() const { return rows * columns; }
};

/// Room for a tile of real numbers, in an order that only TileLoops knows.
template <class T>
struct Tile {
  explicit Tile(TileShape extents)
      : shape(extents),
        elements((shape.rows + 2) * shape.columns),
        line(shape.columns),
        band(2 * per_cache_line<T> * shape.columns) {}

  TileShape shape;
  Scratch<T> elements;
  Scratch<T> line;
  Scratch<T> band;
};

/// The part of an image or an output at which a tile's first element stands.
struct Window {
  int64_t item;
  int64_t y;
  int64_t x;
  int64_t rows;
  int64_t columns;
};

template <class T>
struct TileLoops {
  /// Fills the tile with the window and then zeros. The summary is of the window alone.
  portable::Magnitudes<T> (*load)(Tile<T>& tile, LineReader<T>& reader, const Window& window);
  /// Writes the area() elements that `correlate` needs of a tile that holds a mask.
  void (*make_spectrum)(Tile<T>& mask, T* spectrum);
  /// Correlates in place. Outputs for which the mask overhangs the tile are meaningless.
  void (*correlate)(Tile<T>& tile, const T* spectrum);
  void (*store)(Tile<T>& tile, const LineWriter& writer, const Window& window);
};

/// For this processor. T is float or double.
template <class T>
TileLoops<T> tile_loops();

}  // namespace skr::cpu
