#pragma once

#include <cstdint>

#include "backends/cpu/window/lines.hpp"
#include "plan/portable/verdict.hpp"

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
struct FftTile {
  explicit FftTile(TileShape extents)
      : shape(extents),
        elements(size()),
        line(shape.columns),
        band(2 * per_cache_line<T> * shape.columns) {}

  int64_t size() const { return (shape.rows + 2) * shape.columns; }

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
  /// Fills the tile with the window and then zeros. This census and the next lack the kinds.
  portable::Census (*load)(FftTile<T>& tile, LineReader<T>& reader, const Window& window);
  /// Leaves the part of the tile that `retake` takes.
  portable::Census (*take_part)(FftTile<T>& tile, portable::Retake<T> retake);
  uint32_t (*kinds)(FftTile<T>& tile);
  /// Writes the area() elements that `correlate` needs of a tile that holds a mask, and returns the
  /// key of the spectrum's peak.
  uint32_t (*make_spectrum)(FftTile<T>& mask, T* spectrum);
  /// Correlates in place, and adds the outputs to the census. Only those in `kept` mean anything.
  void (*correlate)(FftTile<T>& tile, const T* spectrum, const Window& kept,
                    portable::Census& census);
  /// Puts the outputs in the tile back together with those that `first` had, in the same order.
  void (*correct)(FftTile<T>& tile, const T* first, portable::Retake<T> retake);
  void (*store)(FftTile<T>& tile, const LineWriter& writer, const Window& window);
  /// Copies as many outputs as the window has to rows that begin on cache lines.
  void (*unpack)(FftTile<T>& tile, const Window& window, T* rows, int64_t stride);
};

/// For this processor. T is float or double.
template <class T>
TileLoops<T> tile_loops();

}  // namespace skr::cpu
