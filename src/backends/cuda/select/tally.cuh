// Four ways to add values into bins. Only integers are added by atomics, whose order varies.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "backends/cuda/jit/streaming.cuh"
#include "backends/cuda/jit/warp.cuh"

namespace skr::portable {

inline i64 thread_number() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }

template <class Index>
inline bool is_bin(Index index, i64 bins) {
  return u64(i64(index)) < u64(bins);
}

/// The type of a total.
template <class T>
using Tallied = Choose<is_real<T>, f64, Wrapping<T>>;

/// Counts, at the speed of memory if a block's own counts fit in shared memory.
template <class Index, int capacity>
struct Counting {
  using Arguments = TallyArguments<Index, unsigned long long>;

  static void run(const Arguments& arguments) {
    __shared__ u32 counts[capacity];
    const int near = int(min(arguments.bins, i64(capacity)));
    for (int i = threadIdx.x; i < near; i += blockDim.x) {
      counts[i] = 0;
    }
    __syncthreads();
    stream_elements(arguments.indices, arguments.count.value, thread_number(),
                    i64(gridDim.x) * blockDim.x, [&](Index index) {
                      if (is_bin(index, near)) {
                        atomicAdd(&counts[index], 1U);
                      } else if (is_bin(index, arguments.bins)) {
                        atomicAdd(arguments.totals + index, 1);
                      }
                    });
    __syncthreads();
    for (int i = threadIdx.x; i < near; i += blockDim.x) {
      if (counts[i] != 0) {
        atomicAdd(arguments.totals + i, counts[i]);
      }
    }
  }
};

/// A thread's element of [outer, length, inner].
struct TallyPlace {
  TallyPlace(const Divisor& length, const Divisor& inner) {
    const i64 row = inner.quotient(thread_number());
    column = thread_number() - row * inner.value;
    item = length.quotient(row);
    along = row - item * length.value;
  }

  /// The number of the element with this item and column in [outer, length, inner].
  i64 at(i64 length, i64 index, i64 inner) const {
    return (item * length + index) * inner + column;
  }

  i64 item;
  i64 along;
  i64 column;
};

/// For integers of four or eight bytes: a thread adds one value where it belongs.
template <class Index, class T>
struct AtomicTally {
  using Arguments = TallyArguments<Index, Choose<sizeof(T) == 8, unsigned long long, u32>>;

  static void run(const Arguments& arguments) {
    const TallyPlace own(arguments.count, arguments.inner);
    if (own.item < arguments.outer && is_bin(arguments.indices[own.along], arguments.bins)) {
      const i64 bin = i64(arguments.indices[own.along]);
      atomicAdd(arguments.totals + own.at(arguments.bins, bin, arguments.inner.value),
                arguments.values[thread_number()]);
    }
  }
};

/// For a few bins. A block is one warp with a table of its own, where lanes that meet in a bin take
/// turns. Then a block for each bin adds up the tables.
template <class Index, class T, int capacity>
struct TableTally {
  using Sum = Tallied<T>;
  using Arguments = TallyArguments<Index, T, void, Sum>;

  /// Adding minus zero changes no float.
  static Sum nothing() { return -Sum(0); }

  static void fill_table(const Arguments& arguments) {
    constexpr int unroll = 8;
    __shared__ Sum table[capacity];
    const i64 count = arguments.count.value;
    for (int i = lane(); i < int(arguments.bins); i += 32) {
      table[i] = nothing();
    }
    __syncwarp();
    for (i64 first = i64(blockIdx.x) * 32 * unroll; first < count;
         first += i64(gridDim.x) * 32 * unroll) {
      Index indices[unroll];
      T values[unroll];
#pragma unroll
      for (int i = 0; i < unroll; ++i) {
        const i64 at = min(first + 32 * i + lane(), count - 1);
        indices[i] = arguments.indices[at];
        values[i] = arguments.values[at];
      }
#pragma unroll
      for (int i = 0; i < unroll; ++i) {
        const bool counts = first + 32 * i + lane() < count && is_bin(indices[i], arguments.bins);
        const int bin = counts ? int(indices[i]) : -1;
        const u32 earlier = __match_any_sync(~0U, bin) & ((1U << lane()) - 1);
        const u32 turn = counts ? __popc(earlier) : 0;
        const u32 last = warp_most(turn);
#pragma unroll 1
        for (u32 now = 0; now <= last; ++now) {
          if (counts && now == turn) {
            table[bin] += Sum(values[i]);
          }
          __syncwarp();
        }
      }
    }
    for (int i = lane(); i < int(arguments.bins); i += 32) {
      arguments.sums[i64(i) * gridDim.x + blockIdx.x] = table[i];
    }
  }

  static void add_tables(const Arguments& arguments) {
    const i64 tables = arguments.pieces.value;
    Sum sum = nothing();
#pragma unroll 8
    for (i64 i = lane(); i < tables; i += 32) {
      sum += arguments.sums[blockIdx.x * tables + i];
    }
    sum = warp_sum(sum);
    // A bin that gets nothing may be a gap in a view, which isn't ours to write.
    if (lane() == 0 && (sum != 0 || (is_real<T> && copysign(1.0, f64(sum)) > 0))) {
      arguments.totals[blockIdx.x] = T(Sum(arguments.totals[blockIdx.x]) + sum);
    }
  }

  static void run(const Arguments& arguments) {
    arguments.task == Arguments::summing ? fill_table(arguments) : add_tables(arguments);
  }
};

/// For any bins. Sorting the indices brings each bin's values into one run. Level n then has, for
/// each aligned stretch of 16^n places, the sum of the run that it starts with. So the thread at
/// the start of a run adds at most fifteen sums from each level.
template <class Index, class T, class Key>
struct SortedTally {
  using Sum = Tallied<T>;
  using Arguments = TallyArguments<Index, T, Key, Sum>;

  static i64 sum_number(const Arguments& arguments, const TallyPlace& own, int level, i64 place) {
    const i64 stretches = ((arguments.count.value - 1) >> 4 * level) + 1;
    return arguments.level_starts[level] +
           own.at(stretches, place >> 4 * level, arguments.inner.value);
  }

  static Sum sum_at(const Arguments& arguments, const TallyPlace& own, int level, i64 place) {
    return level > 0 ? arguments.sums[sum_number(arguments, own, level, place)]
                     : Sum(arguments.values[own.at(arguments.count.value, arguments.order[place],
                                                   arguments.inner.value)]);
  }

  static void sum_stretch(const Arguments& arguments) {
    const TallyPlace own(arguments.pieces, arguments.inner);
    if (own.item >= arguments.outer) {
      return;
    }
    const int below = int(arguments.level) - 1;
    const i64 first = own.along << 4 * arguments.level;
    const Key key = arguments.sorted[first];
    Sum sum = sum_at(arguments, own, below, first);
#pragma unroll 5
    for (i64 i = 1; i < 16; ++i) {
      const i64 place = first + (i << 4 * below);
      if (place < arguments.count.value && arguments.sorted[place] == key) {
        sum += sum_at(arguments, own, below, place);
      }
    }
    arguments.sums[sum_number(arguments, own, below + 1, first)] = sum;
  }

  static void add_run(const Arguments& arguments) {
    const TallyPlace own(arguments.count, arguments.inner);
    const Key key = arguments.sorted[own.along];
    if (own.item >= arguments.outer || key == Key(arguments.bins) ||
        (own.along > 0 && arguments.sorted[own.along - 1] == key)) {
      return;
    }
    T& total = arguments.totals[own.at(arguments.bins, i64(key), arguments.inner.value)];
    Sum sum = Sum(total);
    for (i64 place = own.along; place < arguments.count.value && arguments.sorted[place] == key;) {
      const int level = (__ffsll(place | i64(1) << 4 * arguments.level) - 1) / 4;
      sum += sum_at(arguments, own, level, place);
      place += i64(1) << 4 * level;
    }
    total = T(sum);
  }

  static void run(const Arguments& arguments) {
    const i64 own = thread_number();
    if (arguments.task == Arguments::summing) {
      sum_stretch(arguments);
    } else if (arguments.task == Arguments::finishing) {
      add_run(arguments);
    } else if (own < arguments.count.value && arguments.task == Arguments::keying) {
      const Index index = arguments.indices[own];
      arguments.keys[own] = is_bin(index, arguments.bins) ? Key(index) : Key(arguments.bins);
    } else if (own < arguments.count.value) {
      arguments.sorted[own] = arguments.keys[arguments.order[own]];
    }
  }
};

}  // namespace skr::portable
