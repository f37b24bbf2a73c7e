// Selection by radix, bound by memory: one read of a row for each byte of its keys.
//
// From the highest byte down, it counts the digits of the elements that share what is known of the
// wanted key. The counts give one more byte. A block does all of that for one rank of a short row.
// Long rows take two launches for each byte, and one count serves all the ranks.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "backends/cuda/jit/streaming.cuh"
#include "backends/cuda/jit/warp.cuh"
#include "plan/portable/sort_key.hpp"

namespace skr::portable {

/// `most_ranks` is 1 for short rows.
template <class T, int most_ranks>
struct RadixSelection {
  using Arguments = RankArguments<T>;
  using Key = SortKey<T>;
  static constexpr int digits = 256;
  static constexpr int bits = 8 * sizeof(T);
  static constexpr bool is_narrow = sizeof(T) < sizeof(Key);
  static constexpr Key sign = has_sign<T> ? Key(1) << (bits - 1) : 0;

  /// It has no more bytes than the element.
  static Key key_of(T value) {
    return is_narrow ? (Key(value) ^ sign) & (~Key(0) >> (8 * sizeof(Key) - bits))
                     : sort_key(value);
  }
  static T value_of(Key key) { return is_narrow ? T(key ^ sign) : from_sort_key<T>(key); }

  /// Adds a byte to the search. A whole warp calls it.
  template <class Count>
  static void narrow(RankSearch& search, const Count* counts) {
    constexpr int each = digits / 32;
    Count own[each];
    Count sum = 0;
#pragma unroll
    for (int i = 0; i < each; ++i) {
      sum += own[i] = counts[lane() * each + i];
    }
    Count before = warp_running_sum(sum) - sum;
    const int holder = 31 - __clz(__ballot_sync(~0U, before <= Count(search.rank)));
    int digit = lane() * each;
    Count through = before;
#pragma unroll
    for (int i = 0; i < each; ++i) {
      through += own[i];
      if (through <= Count(search.rank)) {
        before = through;
        ++digit;
      }
    }
    search.prefix = search.prefix * digits + __shfl_sync(~0U, digit, holder);
    search.rank -= __shfl_sync(~0U, before, holder);
  }

  static void select(const Arguments& arguments) {
    __shared__ __align__(16) u32 counts[digits];
    const T* row = arguments.values + arguments.count.quotient(i32(blockIdx.x)) * arguments.length;
    RankSearch search{0, arguments.ranks[blockIdx.x]};
#pragma unroll 1
    for (int shift = bits - 8; shift >= 0; shift -= 8) {
      for (int i = threadIdx.x; i < digits; i += blockDim.x) {
        counts[i] = 0;
      }
      __syncthreads();
#pragma unroll 4
      for (int i = threadIdx.x; i < int(arguments.length); i += blockDim.x) {
        if (const Key key = key_of(row[i]) >> shift; key / digits == Key(search.prefix)) {
          atomicAdd(&counts[key % digits], 1U);
        }
      }
      __syncthreads();
      narrow(search, counts);
      __syncthreads();
    }
    if (threadIdx.x == 0) {
      arguments.output[blockIdx.x] = value_of(Key(search.prefix));
    }
  }

  /// Ranks with the same prefix share their counts here, though each has totals of its own.
  static void count(const Arguments& arguments) {
    __shared__ u32 counts[most_ranks][digits];
    __shared__ Key prefixes[most_ranks];
    __shared__ int table_of[most_ranks];
    __shared__ int table_count;
    const int ranks = int(arguments.count.value);
    const i32 row = arguments.parts.quotient(i32(blockIdx.x));
    if (threadIdx.x < 32) {
      const Key own = Key(arguments.searches[i64(row) * ranks + min(lane(), ranks - 1)].prefix);
      const int first = __ffs(__match_any_sync(~0U, own)) - 1;
      const u32 firsts = __ballot_sync(~0U, first == lane());
      const int table = __popc(firsts & ((1U << first) - 1));
      if (lane() < ranks) {
        table_of[lane()] = table;
      }
      if (first == lane()) {
        prefixes[table] = own;
      }
      if (lane() == 0) {
        table_count = __popc(firsts);
      }
    }
    for (int i = 0; i < ranks; ++i) {
      counts[i][threadIdx.x] = 0;
    }
    __syncthreads();
    const int tables = table_count;
    const int shift = 8 * int(arguments.byte);
    // A median and the last rank are all that most calls want.
    const Key near[3] = {prefixes[0], prefixes[min(1, tables - 1)], prefixes[min(2, tables - 1)]};
    stream_elements(
        arguments.values + row * arguments.length, arguments.length,
        (blockIdx.x - row * arguments.parts.value) * digits + threadIdx.x,
        arguments.parts.value * digits, [&](T value) {
          const Key key = key_of(value) >> shift;
          const Key prefix = key / digits;
          int table = prefix == near[0] ? 0 : prefix == near[1] ? 1 : prefix == near[2] ? 2 : -1;
#pragma unroll 1
          for (int i = 3; i < tables; ++i) {
            table = prefix == prefixes[i] ? i : table;
          }
          if (table >= 0) {
            atomicAdd(&counts[table][key % digits], 1U);
          }
        });
    __syncthreads();
    for (int i = 0; i < ranks; ++i) {
      if (const u32 own = counts[table_of[i]][threadIdx.x]; own != 0) {
        atomicAdd(arguments.totals + (i64(row) * ranks + i) * digits + threadIdx.x, own);
      }
    }
  }

  /// A block of one warp starts a search, or narrows it, and clears its totals.
  static void advance(const Arguments& arguments) {
    unsigned long long* totals = arguments.totals + i64(blockIdx.x) * digits;
    RankSearch search{0, arguments.ranks[blockIdx.x]};
    if (arguments.task == Arguments::narrowing) {
      search = arguments.searches[blockIdx.x];
      narrow(search, totals);
    }
    __syncwarp();
    for (int i = lane(); i < digits; i += 32) {
      totals[i] = 0;
    }
    if (lane() == 0) {
      arguments.searches[blockIdx.x] = search;
      if (arguments.task == Arguments::narrowing && arguments.byte == 0) {
        arguments.output[blockIdx.x] = value_of(Key(search.prefix));
      }
    }
  }

  static void run(const Arguments& arguments) {
    if constexpr (most_ranks == 1) {
      select(arguments);
    } else if (arguments.task == Arguments::counting) {
      count(arguments);
    } else {
      advance(arguments);
    }
  }
};

}  // namespace skr::portable
