// A stable radix sort of each row, a byte at a time, in one sweep for each byte.
//
// One launch counts every byte's digits in each row. In a sweep, a block then ranks a tile's
// elements, and finds how many of each digit the row's earlier tiles have by looking back through
// what they have published (Adinets and Merrill's "Onesweep", 2022). Tiles are handed out in order,
// so one that is waited for is already running.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "backends/cuda/jit/warp.cuh"
#include "plan/portable/sort_key.hpp"

namespace skr::portable {

/// `Place` holds a position in a row, with two bits to spare. A thread has `each` elements of a
/// tile.
template <class T, class Place, bool with_places, int each>
struct RadixSort {
  using Arguments = RadixArguments<T, Place>;
  static constexpr int digits = 256;
  static constexpr int threads = digits;
  static constexpr int warps = threads / 32;
  static constexpr int capacity = threads * each;
  static constexpr int sweeps = sizeof(T);

  /// A tile's word for a digit has a count under a stage. The stages go round, so that the last
  /// sweep's words read as not yet published.
  static constexpr int stage_shift = 8 * sizeof(Place) - 2;
  static constexpr Place count_mask = (Place(1) << stage_shift) - 1;

  struct Shared {
    union {
      T values[capacity];
      Choose<with_places, Place, u8> places[capacity];
    };
    /// How many of each digit a warp has, and later where in the tile its first goes.
    u32 counts[warps][digits];
    /// What to add to a place in the sorted tile, to get that in the row.
    Place offsets[digits];
    Place warp_totals[2][warps];
    u32 tile;
  };

  static u32 digit_of(T value, int sweep) {
    SortKey<T> key = sort_key(value);
    if constexpr (sizeof(T) < 4 && has_sign<T>) {
      key ^= 1U << (8 * sizeof(T) - 1);
    }
    return u32(key >> 8 * sweep) & (digits - 1);
  }

  static Place add(Place* total, Place count) {
    using Word = Choose<sizeof(Place) == 8, unsigned long long, u32>;
    return atomicAdd(reinterpret_cast<Word*>(total), Word(count));
  }

  static void clear(const Arguments& arguments) {
    for (i64 i = i64(blockIdx.x) * threads + threadIdx.x; i < arguments.words;
         i += i64(gridDim.x) * threads) {
      arguments.tickets[i] = 0;
    }
  }

  /// `parts` blocks share each row.
  static void count(const Arguments& arguments, Shared& shared) {
    static_assert(sweeps <= warps);
    const i32 row = arguments.parts.quotient(i32(blockIdx.x));
    const i64 step = arguments.parts.value * capacity;
    const T* values = arguments.from + row * arguments.length;
#pragma unroll
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      shared.counts[sweep][threadIdx.x] = 0;
    }
    __syncthreads();
    for (i64 first = (blockIdx.x - row * arguments.parts.value) * capacity + threadIdx.x;
         first < arguments.length; first += step) {
      const int left = int(min(arguments.length - first, i64(capacity)));
      T own[each];
#pragma unroll
      for (int i = 0; i < each; ++i) {
        own[i] = values[first + (i * threads < left ? i * threads : 0)];
      }
#pragma unroll
      for (int i = 0; i < each; ++i) {
#pragma unroll
        for (int sweep = 0; sweep < sweeps; ++sweep) {
          if (i * threads < left) {
            atomicAdd(&shared.counts[sweep][digit_of(own[i], sweep)], 1U);
          }
        }
      }
    }
    __syncthreads();
#pragma unroll
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      add(arguments.totals + (i64(row) * sweeps + sweep) * digits + threadIdx.x,
          shared.counts[sweep][threadIdx.x]);
    }
  }

  /// How many earlier elements of the warp have the digit. It adds the lanes' to `counts`.
  static u32 rank_in_warp(u32 digit, u32* counts) {
    u32 alike = ~0U;
#pragma unroll
    for (u32 bit = 1; bit < digits; bit *= 2) {
      const bool is_set = (digit & bit) != 0;
      const u32 set = __ballot_sync(~0U, is_set);
      alike &= is_set ? set : ~set;
    }
    const u32 rank = counts[digit] + __popc(alike & ((1U << lane()) - 1));
    __syncwarp();
    if (alike >> lane() == 1) {
      counts[digit] = rank + 1;
    }
    __syncwarp();
    return rank;
  }

  /// Replaces both numbers with their sums over the threads before this one.
  static void sum_before(Place (&numbers)[2], Shared& shared) {
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      const Place sum = warp_running_sum(numbers[k]);
      if (lane() == 31) {
        shared.warp_totals[k][threadIdx.x / 32] = sum;
      }
      numbers[k] = sum - numbers[k];
    }
    __syncthreads();
#pragma unroll
    for (int warp = 0; warp + 1 < warps; ++warp) {
      if (warp < threadIdx.x / 32) {
        numbers[0] += shared.warp_totals[0][warp];
        numbers[1] += shared.warp_totals[1][warp];
      }
    }
  }

  static Place staged(int stage, Place count) { return Place(stage & 3) << stage_shift | count; }

  /// How many of a digit the `tiles` tiles before this one have.
  static Place look_back(const volatile Place* word, i32 tiles, int waiting) {
    constexpr int at_once = 4;
    Place sum = 0;
    for (i32 back = 1;;) {
      Place found[at_once];
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        found[i] = *(word - i64(min(back + i, tiles)) * digits);
      }
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        const int stage = (int(found[i] >> stage_shift) - waiting) & 3;
        if (stage == 0) {
          break;
        }
        sum += found[i] & count_mask;
        if (stage == 2) {
          return sum;
        }
        ++back;
      }
    }
  }

  /// A sweep of a row whose digits are all the same, which moves nothing.
  static void pass_on(const Arguments& arguments, const T (&values)[each], i64 start, i64 first,
                      int own, int used) {
    const bool is_last = arguments.sweep + 1 == sweeps;
#pragma unroll
    for (int i = 0; i < each; ++i) {
      const i64 at = first + own + 32 * i;
      if (own + 32 * i < used && (!with_places || !is_last)) {
        arguments.to[start + at] = values[i];
      }
      if (own + 32 * i < used && with_places) {
        const Place place = arguments.sweep == 0 ? Place(at) : arguments.places_from[start + at];
        if (is_last) {
          arguments.indices[start + at] = i64(place);
        } else {
          arguments.places_to[start + at] = place;
        }
      }
    }
  }

  static void sweep(const Arguments& arguments, Shared& shared) {
    const int number = int(arguments.sweep);
    const int warp = int(threadIdx.x / 32);
    if (threadIdx.x == 0) {
      shared.tile = u32(add(arguments.tickets + number, 1));
    }
#pragma unroll
    for (int i = 0; i < warps; ++i) {
      shared.counts[i][threadIdx.x] = 0;
    }
    __syncthreads();
    const i32 tile = i32(shared.tile);
    const i32 row = arguments.parts.quotient(tile);
    const i32 earlier_tiles = tile - row * i32(arguments.parts.value);
    const i64 start = row * arguments.length;
    const i64 first = i64(earlier_tiles) * capacity;
    const int used = int(min(arguments.length - first, i64(capacity)));
    const int own = warp * 32 * each + lane();

    // Past the end of the row, elements have the last digit, and so come after all that exist.
    T values[each];
    const T* from = arguments.from + start + first;
#pragma unroll
    for (int i = 0; i < each; ++i) {
      values[i] = own + 32 * i < used ? from[own + 32 * i] : T();
    }
    volatile Place* word = arguments.published + i64(tile) * digits + threadIdx.x;
    const Place in_row = arguments.totals[(i64(row) * sweeps + number) * digits + threadIdx.x];
    if (__syncthreads_or(in_row == Place(arguments.length)) != 0) {
      *word = staged(2 * number + 2, 0);
      return pass_on(arguments, values, start, first, own, used);
    }
    u32 slots[each];
#pragma unroll
    for (int i = 0; i < each; ++i) {
      const u32 digit = own + 32 * i < used ? digit_of(values[i], number) : digits - 1;
      slots[i] = rank_in_warp(digit, shared.counts[warp]) * digits + digit;
    }
    __syncthreads();

    u32 counts[warps];
    Place count = 0;
#pragma unroll
    for (int i = 0; i < warps; ++i) {
      counts[i] = u32(count);
      count += shared.counts[i][threadIdx.x];
    }
    *word = staged(2 * number + (earlier_tiles == 0 ? 2 : 1), count);
    Place before[2] = {count, in_row};
    sum_before(before, shared);
#pragma unroll
    for (int i = 0; i < warps; ++i) {
      shared.counts[i][threadIdx.x] = counts[i] + u32(before[0]);
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < each; ++i) {
      slots[i] = slots[i] / digits + shared.counts[warp][slots[i] % digits];
      shared.values[slots[i]] = values[i];
    }
    Place places[with_places ? each : 1];
    if constexpr (with_places) {
#pragma unroll
      for (int i = 0; i < each; ++i) {
        const int at = own + 32 * i;
        places[i] = number == 0 || at >= used ? Place(first + at)
                                              : arguments.places_from[start + first + at];
      }
    }
    const Place earlier = earlier_tiles == 0 ? 0 : look_back(word, earlier_tiles, 2 * number);
    *word = staged(2 * number + 2, (earlier + count) & count_mask);
    shared.offsets[threadIdx.x] = before[1] + earlier - before[0];
    __syncthreads();

    Place targets[each];
#pragma unroll
    for (int i = 0; i < each; ++i) {
      const int at = i * threads + int(threadIdx.x);
      const T value = shared.values[at];
      targets[i] = shared.offsets[digit_of(value, number)] + at;
      if (at < used && (!with_places || number + 1 < sweeps)) {
        arguments.to[start + targets[i]] = value;
      }
    }
    if constexpr (with_places) {
      __syncthreads();
#pragma unroll
      for (int i = 0; i < each; ++i) {
        shared.places[slots[i]] = places[i];
      }
      __syncthreads();
#pragma unroll
      for (int i = 0; i < each; ++i) {
        const int at = i * threads + int(threadIdx.x);
        if (at < used && number + 1 < sweeps) {
          arguments.places_to[start + targets[i]] = shared.places[at];
        } else if (at < used) {
          arguments.indices[start + targets[i]] = i64(shared.places[at]);
        }
      }
    }
  }

  static void run(const Arguments& arguments) {
    __shared__ Shared shared;
    if (arguments.sweep == Arguments::clearing) {
      clear(arguments);
    } else if (arguments.sweep == Arguments::counting) {
      count(arguments, shared);
    } else {
      sweep(arguments, shared);
    }
  }
};

}  // namespace skr::portable
