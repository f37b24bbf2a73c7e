// A stable merge sort of each row, on keys paired with their positions.
//
// The first launch sorts runs of up to a tile in shared memory, with a bitonic network; short rows
// share a tile. Each later launch merges pairs of runs: a block finds the pieces of both that make
// its tile of the result, and each element's place is its rank in the other piece plus its own.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "plan/portable/sort_key.hpp"

namespace skr::portable {

constexpr int sort_threads = 512;
constexpr int sort_tile = 2048;

/// `Place` holds a position in a row, and one more value for padding.
template <class T, class Place>
struct Sort {
  struct alignas(sizeof(SortKey<T>) + sizeof(Place) > 8 ? 16 : 8) Pair {
    SortKey<T> key;
    Place place;

    bool operator<(const Pair& other) const {
      return key < other.key || (key == other.key && place < other.place);
    }
  };

  using Arguments = SortArguments<T, Pair>;

  static void emit(const Arguments& arguments, i64 row, i64 place, Pair pair) {
    const i64 start = row * arguments.length;
    if (arguments.to != nullptr) {
      arguments.to[start + place] = pair;
    } else if (arguments.indices != nullptr) {
      arguments.indices[start + place] = i64(pair.place);
    } else {
      const T value = from_sort_key<T>(pair.key);
      arguments.sorted[start + place] =
          is_real<T> && value == T(0) ? arguments.values[start + pair.place] : value;
    }
  }

  static void sort_runs(const Arguments& arguments, Pair* tile, i64 tiles_in_row) {
    const int run = int(arguments.run);
    const auto row_of = [&](int i) {
      return blockIdx.x / tiles_in_row * (sort_tile / run) + i / run;
    };
    const auto place_of = [&](int i) { return blockIdx.x % tiles_in_row * sort_tile + i % run; };
    const auto exists = [&](int i) {
      return row_of(i) < arguments.rows && place_of(i) < arguments.length;
    };
    for (int i = threadIdx.x; i < sort_tile; i += sort_threads) {
      tile[i] = exists(i)
                    ? Pair{sort_key(arguments.values[row_of(i) * arguments.length + place_of(i)]),
                           Place(place_of(i))}
                    : Pair{~SortKey<T>(0), ~Place(0)};
    }
    for (int size = 2; size <= run; size *= 2) {
      for (int gap = size / 2; gap > 0; gap /= 2) {
        __syncthreads();
        for (int i = threadIdx.x; i < sort_tile / 2; i += sort_threads) {
          // Mirroring the first step of each size lets every comparison be ascending.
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
    __syncthreads();
    for (int i = threadIdx.x; i < sort_tile; i += sort_threads) {
      if (exists(i)) {
        emit(arguments, row_of(i), place_of(i), tile[i]);
      }
    }
  }

  /// The first number in [low, high) for which `holds` doesn't, or `high`.
  template <class Index, class Test>
  static Index search(Index low, Index high, Test holds) {
    while (low < high) {
      const Index middle = low + (high - low) / 2;
      holds(middle) ? low = middle + 1 : high = middle;
    }
    return low;
  }

  static i64 least(i64 a, i64 b) { return a < b ? a : b; }

  static void merge_runs(const Arguments& arguments, Pair* tile, i64 tiles_in_row) {
    const i64 row = blockIdx.x / tiles_in_row;
    const i64 place = blockIdx.x % tiles_in_row * sort_tile;
    const i64 start = place & ~(arguments.run - 1);
    const i64 both = least(arguments.run, arguments.length - start);
    const i64 in_first = least(arguments.run / 2, both);
    const Pair* first = arguments.from + row * arguments.length + start;
    const Pair* second = first + in_first;
    const int count = int(least(sort_tile, arguments.length - place));

    __shared__ i64 taken[2];  // from the first run, before this tile and up to its end
    if (threadIdx.x < 2) {
      const i64 merged = place - start + threadIdx.x * count;
      taken[threadIdx.x] = search(merged - least(merged, both - in_first), least(merged, in_first),
                                  [&](i64 i) { return first[i] < second[merged - 1 - i]; });
    }
    __syncthreads();
    const int split = int(taken[1] - taken[0]);
    for (int i = threadIdx.x; i < count; i += sort_threads) {
      tile[i] = i < split ? first[taken[0] + i] : second[place - start - taken[0] + i - split];
    }
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += sort_threads) {
      const Pair pair = tile[i];
      const int other = search(i < split ? split : 0, i < split ? count : split,
                               [&](int k) { return tile[k] < pair; });
      emit(arguments, row, place + i + other - split, pair);
    }
  }

  static void run(const Arguments& arguments) {
    __shared__ Pair tile[sort_tile];
    const i64 tiles_in_row = (arguments.length + sort_tile - 1) / sort_tile;
    if (arguments.from == nullptr) {
      sort_runs(arguments, tile, tiles_in_row);
    } else {
      merge_runs(arguments, tile, tiles_in_row);
    }
  }
};

}  // namespace skr::portable
