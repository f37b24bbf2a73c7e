// Finds the tiles that an FFT can't be trusted with. Each warp reports the magnitudes that it
// loaded, and a later launch merges each tile's reports into a verdict for the direct kernel.
#pragma once

#include "plan/portable/magnitudes.hpp"

namespace skr::portable {

template <class T>
inline Magnitudes<T> merge_in_warp(Magnitudes<T> own) {
#pragma unroll
  for (int gap = 16; gap > 0; gap /= 2) {
    const auto other = [&](auto value) { return __shfl_xor_sync(~0U, value, gap); };
    own.merge({other(own.most), other(own.least), other(own.total), other(own.count)});
  }
  return own;
}

/// One thread's Magnitudes, in fewer instructions for each element.
template <class T>
struct Census {
  u32 most = 0;
  u32 below_least = ~0U;  ///< an exponent of 0 wraps round, and so never lowers it
  u32 total = 0;
  u32 count = 0;
  u32 seen = 0;

  void add(T x) {
    const u32 exponent = Magnitudes<T>::exponent_of(x);
    most = max(most, exponent);
    below_least = min(below_least, exponent - 1);
    total += exponent;
    count += min(exponent, 1U);
    ++seen;
  }

  /// The whole warp calls it.
  void report(Magnitudes<T>* to) const {
    const u32 limit = count < seen ? Magnitudes<T>::one : Magnitudes<T>::infinite;
    const Magnitudes<T> all =
        merge_in_warp<T>({i32(most), i32(min(below_least, limit - 1) + 1), total, count});
    if (threadIdx.x % 32 == 0) {
      *to = all;
    }
  }
};

template <class T>
struct Verdicts {
  struct Arguments {
    const Magnitudes<T>* censuses;  ///< the mask's, and then each tile's
    i64 per_tile;
    i64 size_bits;
    bool* unsuitable;
  };

  /// A block is one warp, and judges one tile.
  static void judge(const Arguments& arguments) {
    Magnitudes<T> mask;
    Magnitudes<T> tile;
    for (i64 i = threadIdx.x; i < arguments.per_tile; i += 32) {
      mask.merge(arguments.censuses[i]);
      tile.merge(arguments.censuses[(blockIdx.x + i64(1)) * arguments.per_tile + i]);
    }
    const bool suits = merge_in_warp(tile).suit_fft(merge_in_warp(mask), i32(arguments.size_bits));
    if (threadIdx.x == 0) {
      arguments.unsuitable[blockIdx.x] = !suits;
    }
  }
};

}  // namespace skr::portable
