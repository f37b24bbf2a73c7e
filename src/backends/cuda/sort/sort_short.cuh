// Sorts rows that fit a tile, with a bitonic network in shared memory. Keys are paired with their
// positions, which makes it stable. Rows are padded to a power of two, and short ones share a tile.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "plan/portable/sort_key.hpp"

namespace skr::portable {

template <class T, int threads, int capacity>
struct ShortSort {
  using Arguments = ShortSortArguments<T>;

  struct alignas(2 * sizeof(SortKey<T>)) Pair {
    u32 place;
    SortKey<T> key;

    bool operator<(const Pair& other) const {
      return (key < other.key) | ((key == other.key) & (place < other.place));
    }
  };

  static void sort(Pair* tile, int run) {
    for (int size = 2; size <= run; size *= 2) {
      for (int gap = size / 2; gap > 0; gap /= 2) {
        // A warp's own 64 elements are all that it touches in the narrow steps.
        gap >= 32 ? __syncthreads() : __syncwarp();
#pragma unroll
        for (int first = 0; first < capacity / 2; first += threads) {
          // Mirroring the first step of each size lets every comparison be ascending.
          const int i = first + int(threadIdx.x);
          const int low = 2 * i - (i & (gap - 1));
          const int high = low ^ (2 * gap == size ? size - 1 : gap);
          const Pair a = tile[low];
          const Pair b = tile[high];
          if (b < a) {
            tile[low] = b;
            tile[high] = a;
          }
        }
      }
    }
  }

  static void run(const Arguments& arguments) {
    __shared__ Pair tile[capacity];
    const int bits = int(arguments.run_bits);
    const auto row_of = [&](int i) { return (i64(blockIdx.x) * capacity + i) >> bits; };
    const auto place_of = [&](int i) { return i & ((1 << bits) - 1); };
    const auto exists = [&](int i) {
      return row_of(i) < arguments.rows && place_of(i) < int(arguments.length);
    };
#pragma unroll
    for (int first = 0; first < capacity; first += threads) {
      const int i = first + int(threadIdx.x);
      tile[i] = exists(i)
                    ? Pair{u32(place_of(i)),
                           sort_key(arguments.values[row_of(i) * arguments.length + place_of(i)])}
                    : Pair{~0U, ~SortKey<T>(0)};
    }
    __syncthreads();
    sort(tile, 1 << bits);
    __syncthreads();
#pragma unroll
    for (int first = 0; first < capacity; first += threads) {
      if (const int i = first + int(threadIdx.x); exists(i)) {
        const i64 start = row_of(i) * arguments.length;
        if (arguments.indices != nullptr) {
          arguments.indices[start + place_of(i)] = tile[i].place;
        } else {
          arguments.sorted[start + place_of(i)] = arguments.values[start + tile[i].place];
        }
      }
    }
  }
};

}  // namespace skr::portable
