// The minimum over a box, which memory bounds.
#pragma once

#include "backends/cuda/order/order_tile.cuh"

namespace skr::portable::order {

/// A thread has one column of `rows` outputs. Down it, their windows are what all share, with
/// running minima from each end of that. Across, each sweep through shared memory makes the windows
/// up to four times as wide. `short_side` is the box's height if that is below rows - 1, or else 0.
template <class T, int threads, int rows, int short_side>
struct BoxMinimum {
  using Arguments = TileArguments;

  template <class Keys>
  static void go_down(const Keys& key, int height, Word<T> (&least)[rows]) {
    if constexpr (short_side > 0) {
      Word<T> keys[rows + short_side - 1];
#pragma unroll
      for (int i = 0; i < rows + short_side - 1; ++i) {
        keys[i] = key(i);
      }
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        least[r] = keys[r];
#pragma unroll
        for (int i = 1; i < short_side; ++i) {
          least[r] = min(least[r], keys[r + i]);
        }
      }
    } else {
#pragma unroll
      for (int r = 0; r < rows - 1; ++r) {
        least[r] = key(r);
      }
      Word<T> running = ~Word<T>(0);
#pragma unroll 8
      for (int i = rows - 1; i < height; ++i) {
        running = min(running, key(i));
      }
      least[rows - 1] = running;
#pragma unroll
      for (int r = rows - 2; r >= 0; --r) {
        least[r] = min(least[r], least[r + 1]);
      }
#pragma unroll
      for (int r = 1; r < rows; ++r) {
        running = min(running, key(height + r - 1));
        least[r] = min(least[r], running);
      }
    }
  }

  static void run(const Arguments& arguments) {
    __shared__ Key<T> shared[rows][threads];
    const BlockTile<T> tile(arguments);
    const int column = int(threadIdx.x);
    const int height = int(arguments.frame.axes[1].size);
    const int side = int(arguments.frame.axes[2].size);
    Word<T> least[rows];
    tile.read_column(0, 0, rows + height - 1, column,
                     [&](const auto& key) { go_down(key, height, least); });
#pragma unroll 1
    for (int width = 1; width < side; width *= 4) {
      const int growth = min(4 * width, side) - width;
      const auto shifted = [&](int by) { return min(column + min(by, growth), threads - 1); };
      const int a = shifted(width);
      const int b = shifted(2 * width);
      const int c = shifted(3 * width);
      if (width > 1) {
        __syncthreads();
      }
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        shared[r][column] = Key<T>(least[r]);
      }
      __syncthreads();
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        least[r] = min(min(least[r], Word<T>(shared[r][a])), Word<T>(shared[r][b]));
      }
      if (growth > 2 * width) {
#pragma unroll
        for (int r = 0; r < rows; ++r) {
          least[r] = min(least[r], Word<T>(shared[r][c]));
        }
      }
    }
    const int count = tile.rows_with(column, rows);
    const i64 step = tile.output_step();
    T* output = tile.output_at(column);
#pragma unroll
    for (int r = 0; r < rows; ++r, output += step) {
      if (r < count) {
        *output = tile.value_of(least[r]);
      }
    }
  }
};

/// For a box with one side, of any length. A thread has a segment of a line as long as the box. It
/// leaves the minima from the segment's end in the output, and then adds those of the next.
template <class T>
struct LineMinimum {
  using Arguments = LineArguments;

  static void run(const Arguments& arguments) {
    i64 number = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (number >= arguments.count) {
      return;
    }
    const Frame& frame = arguments.frame;
    const bool is_down = arguments.along == 1;
    const Axis& along = frame.axes[is_down ? 1 : 2];
    const Axis& across = frame.axes[is_down ? 2 : 1];
    const i64 line = number % across.extent;
    number /= across.extent;
    const i64 first = number % arguments.segments * along.size;
    const Offsets volume = frame.volume(number / arguments.segments);
    const i64 count = min(along.size, along.extent - first);
    const T* __restrict__ from =
        static_cast<const T*>(frame.image) + volume.image + line * across.stride;
    Key<T>* __restrict__ to = static_cast<Key<T>*>(frame.output) + volume.output +
                              line * across.output_stride + first * along.output_stride;
    const auto key = [&](i64 i) {
      i += first - along.before;
      i = u64(i) < u64(along.extent) ? i : fold_afar(i, along.extent, frame.boundary);
      return i < 0 ? Word<T>(frame.fill) : frame.coding.key_of(from[i * along.stride]);
    };
    Word<T> running = ~Word<T>(0);
#pragma unroll 4
    for (i64 i = along.size - 1; i >= 0; --i) {
      running = min(running, key(i));
      if (i < count) {
        to[i * along.output_stride] = Key<T>(running);
      }
    }
    running = ~Word<T>(0);
#pragma unroll 4
    for (i64 i = 0; i < count; ++i) {
      running = min(running, key(along.size - 1 + i));
      Key<T>& output = to[i * along.output_stride];
      output = same_bits<Key<T>>(frame.coding.value_of<T>(Key<T>(min(running, Word<T>(output)))));
    }
  }
};

}  // namespace skr::portable::order
