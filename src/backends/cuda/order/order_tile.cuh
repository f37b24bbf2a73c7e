// Where a block's tile lies, and reading and writing its columns.
#pragma once

#include "backends/cuda/order/order_arguments.cuh"

namespace skr::portable::order {

/// Keys in registers.
template <class T>
using Word = Choose<sizeof(T) == 8, u64, u32>;

/// These are rare, and would swell the unrolled loops.
__noinline__ inline i64 fold_afar(i64 index, i64 extent, Boundary boundary) {
  return fold(index, extent, boundary);
}

template <class T>
__noinline__ Word<T> key_afar(const Frame& frame, i64 offset, i64 y, i64 x) {
  y = fold_afar(y, frame.axes[1].extent, frame.boundary);
  x = fold_afar(x, frame.axes[2].extent, frame.boundary);
  offset += y * frame.axes[1].stride + x * frame.axes[2].stride;
  return (y | x) < 0 ? Word<T>(frame.fill)
                     : frame.coding.key_of(static_cast<const T*>(frame.image)[offset]);
}

template <class T>
struct BlockTile {
  const TileArguments& arguments;
  const Frame& frame;
  i64 image;  ///< the volume's offset
  T* output;  ///< the tile's first
  i64 z;
  i64 y;
  i64 x;

  explicit BlockTile(const TileArguments& given) : arguments(given), frame(given.frame) {
    i32 number = i32(blockIdx.x);
    const auto digit = [&](int i) {
      const i32 rest = arguments.digits[i].quotient(number);
      const i32 found = number - rest * i32(arguments.digits[i].value);
      number = rest;
      return i64(found);
    };
    const i64 channel = digit(0);
    x = digit(1) * arguments.tile_across;
    y = digit(2) * arguments.tile_down;
    z = 0;
    image = channel * frame.batch[3].stride;
    i64 offset = channel + y * frame.axes[1].output_stride + x * frame.axes[2].output_stride;
    if (number > 0) {
      z = digit(3);
      offset += z * frame.axes[0].output_stride;
#pragma unroll
      for (int i = 0; i < 3; ++i) {
        const i64 at = digit(4 + i);
        image += at * frame.batch[2 - i].stride;
        offset += at * frame.batch[2 - i].output_stride;
      }
    }
    output = static_cast<T*>(frame.output) + offset;
  }

  i64 folded(i64 index, int axis) const {
    const i64 extent = frame.axes[axis].extent;
    return u64(index) < u64(extent) ? index : fold_afar(index, extent, frame.boundary);
  }

  /// Calls `use` with a function that gives the keys in rows [first_row, first_row + rows) of one
  /// column of what the tile reads, from 0.
  template <class Use>
  void read_column(int plane, int first_row, int rows, int column, const Use& use) const {
    const i64 lean = arguments.lean;
    const Axis& down = frame.axes[1];
    const Axis& across = frame.axes[2];
    const i64 depth = folded(z + plane - frame.axes[0].before, 0);
    const i64 top = y - down.before + (lean == 0 ? first_row : 0);
    i64 left = x + column - across.before + lean * first_row;
    left = lean == 0 ? folded(left, 2) : left;
    const i64 offset = image + depth * frame.axes[0].stride;
    const bool is_inside =
        lean == 0 ? top + rows <= down.extent : left + lean * (rows - 1) < across.extent;
    if (is_inside && (depth | top | left) >= 0) {
      const T* from =
          static_cast<const T*>(frame.image) + offset + top * down.stride + left * across.stride;
      const i64 step = lean == 0 ? down.stride : lean * across.stride;
      use([&](int row) { return Word<T>(frame.coding.key_of(from[row * step])); });
    } else {
      use([&](int row) {
        return depth < 0
                   ? Word<T>(frame.fill)
                   : key_afar<T>(frame, offset, lean == 0 ? top + row : top, left + lean * row);
      });
    }
  }

  /// How many of the tile's first `rows` rows have an output in this column.
  int rows_with(int column, int rows) const {
    const i64 room = frame.axes[2].extent - x - column;
    const i64 lean = arguments.lean;
    if (column >= arguments.width || room <= 0) {
      return 0;
    }
    if (lean == 0) {
      return int(min(frame.axes[1].extent - y, i64(rows)));
    }
    return room > lean * rows ? rows : int(room + lean - 1) / int(lean);
  }

  i64 output_step() const {
    return arguments.lean == 0 ? frame.axes[1].output_stride
                               : arguments.lean * frame.axes[2].output_stride;
  }
  T* output_at(int column) const { return output + column * frame.axes[2].output_stride; }
  T value_of(Word<T> key) const { return frame.coding.value_of<T>(Key<T>(key)); }
};

}  // namespace skr::portable::order
