// A small window's selection network, in registers. The rate of minima and maxima bounds it.
//
// Each of a block's 128 threads loads one column into shared memory, and then takes tiles of the
// network's shape. Keys of up to 16 bits go two to a word: one from each half of the block's rows.
#pragma once

#include "backends/cuda/order/order_tile.cuh"

namespace skr::portable::order {

template <class T, int count>
struct alignas(sizeof(T) * count) Piece {
  T at[count];
};

template <class T>
struct Lanes {
  static constexpr int count = sizeof(T) <= 2 ? 2 : 1;
  using Word = order::Word<T>;

  static Word low(Word a, Word b) {
    if constexpr (count == 1) {
      return min(a, b);
    } else {
      return __vminu2(a, b);
    }
  }
  static Word high(Word a, Word b) {
    if constexpr (count == 1) {
      return max(a, b);
    } else {
      return __vmaxu2(a, b);
    }
  }
};

/// `Network` has the window's `planes` and `rows`, its own `tile_rows` and `tile_columns`, the
/// `height` of a block's words, and `select`, which reads pieces of `tile_columns` words.
template <class T, class Network>
struct NetworkFilter {
  using Arguments = TileArguments;
  static constexpr int threads = 128;
  static constexpr int halves = Lanes<T>::count;
  static constexpr int height = Network::height;
  static constexpr int columns = Network::tile_columns;
  static constexpr int input_rows = height + Network::rows - 1;
  static constexpr int pitch = threads / columns;

  static void load(const BlockTile<T>& tile, Word<T>* words) {
    constexpr int count = input_rows + (halves - 1) * height;
#pragma unroll 1
    for (int plane = 0; plane < Network::planes; ++plane) {
      Word<T> keys[count];
      tile.read_column(plane, 0, count, int(threadIdx.x), [&](const auto& key) {
#pragma unroll
        for (int r = 0; r < count; ++r) {
          keys[r] = key(r);
        }
      });
#pragma unroll
      for (int r = 0; r < input_rows; ++r) {
        words[(plane * input_rows + r) * threads + threadIdx.x] =
            halves == 1 ? keys[r] : keys[r] + (keys[r + (halves - 1) * height] << 16);
      }
    }
  }

  static void run(const Arguments& arguments) {
    __shared__ Piece<Word<T>, columns> pieces[Network::planes * input_rows * pitch];
    const BlockTile<T> tile(arguments);
    load(tile, reinterpret_cast<Word<T>*>(pieces));
    __syncthreads();
    const int across = int(threadIdx.x) % pitch;
    const int some_rows = tile.rows_with(across * columns, halves * height);
    const int whole_rows =
        arguments.is_aligned ? tile.rows_with(across * columns + columns - 1, halves * height) : 0;
    const i64 step = tile.output_step();
    T* const output = tile.output_at(across * columns);
#pragma unroll 1
    for (int top = int(threadIdx.x) / pitch * Network::tile_rows; top < min(height, some_rows);
         top += columns * Network::tile_rows) {
      Word<T> picked[Network::tile_rows * columns];
      Network::select(pieces + top * pitch + across, picked);
#pragma unroll
      for (int i = 0; i < halves * Network::tile_rows; ++i) {
        const int half = i / Network::tile_rows;
        const int r = i % Network::tile_rows;
        const int row = top + r + half * height;
        Piece<T, columns> values;
#pragma unroll
        for (int c = 0; c < columns; ++c) {
          values.at[c] = tile.value_of(picked[r * columns + c] >> 16 * half);
        }
        if (row < whole_rows) {
          *reinterpret_cast<Piece<T, columns>*>(output + row * step) = values;
        } else if (row < some_rows) {
          const Axis& axis = arguments.frame.axes[2];
          const i64 room = axis.extent - tile.x - across * columns - row * arguments.lean;
#pragma unroll
          for (int c = 0; c < columns; ++c) {
            if (c < room) {
              output[row * step + c * axis.output_stride] = values.at[c];
            }
          }
        }
      }
    }
  }
};

}  // namespace skr::portable::order
