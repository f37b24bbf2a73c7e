// Gathers what plan/portable/census.hpp describes, while the transforms run. Each warp reports on
// the values that pass through it, and one extra block surveys the mask. Sums have a fixed order,
// since a verdict decides an output's last bits.
#pragma once

#include "backends/cuda/jit/warp.cuh"
#include "backends/cuda/window/correlate.cuh"
#include "plan/portable/census.hpp"

namespace skr::portable {

/// One thread's part of a census of the image.
template <class T>
struct InputTally {
  T energy = 0;
  u32 exponents = 0;
  u32 count = 0;
  u32 most = 0;
  u32 kinds = 0;

  void add(T x) {
    const u32 key = Keys<T>::of(x);
    energy = fma(x, x, energy);
    exponents += Keys<T>::exponent(key);
    count += x != 0 ? 1 : 0;
    most = max(most, key);
  }

  void add_kind(T x) { kinds |= x != rint(x) ? Census::Fraction : x != 0 ? Census::Whole : 0; }

  /// The whole warp calls it.
  void report(Census* to) const {
    const Census all{warp_sum(energy), warp_sum(exponents), warp_sum(count), warp_most(most),
                     warp_or(kinds)};
    if (lane() == 0) {
      *to = all;
    }
  }
};

/// The same for the outputs. A key, taken as an f32, is compared in one instruction.
template <class T>
struct OutputTally {
  f32 most = 0;
  f32 least = largest<f32>();

  static f32 key_of(T x) {
    return fabs(same_bits<f32>(u32(same_bits<typename Keys<T>::Bits>(x) >> Keys<T>::dropped)));
  }
  void add(T x) { most = fmax(most, key_of(x)); }
  void add_kept(T x) { least = fmin(least, key_of(x)); }

  void report(Census* to) const {
    const u32 most_output = warp_most(same_bits<u32>(most));
    const u32 least_output = warp_least(same_bits<u32>(least));
    if (lane() == 0) {
      to->most_output = most_output;
      to->least_output = least_output;
    }
  }
};

/// Fills in a MaskSurvey, all but the spectrum's peak. The mask's runs are dealt into classes, and
/// the heaviest of each class are ranked.
template <class T>
struct Surveyor {
  static constexpr int most_classes = 2 * MaskSurvey<T>::most_witnesses;

  struct alignas(16) Run {
    u64 standing;  ///< the key of its weight, and then a tie-breaker that gives its number
    T weight;

    i32 number() const { return i32(~u32(standing)); }
  };

  /// In shared memory.
  Run heaviest[most_classes];
  MaskCensus of_warps[32];

  static Witness<T> witness_at(const Planes<T>& mask, i32 number) {
    Witness<T> run{number / i32(mask.columns) * Witness<T>::length, number % i32(mask.columns)};
    const T* column = mask.data + run.column * mask.column_stride;
#pragma unroll
    for (int i = 0; i < Witness<T>::length; ++i) {
      run.weights[i] = run.row + i < mask.rows ? fabs(column[(run.row + i) * mask.row_stride]) : 0;
    }
    return run;
  }

  /// The whole block calls it.
  void survey(const Planes<T>& mask, MaskSurvey<T>& result) {
    const i32 runs = i32((mask.rows - 1) / Witness<T>::length + 1) * i32(mask.columns);
    const i32 classes = min(runs, most_classes);
    MaskCensus own;
#pragma unroll 1
    for (i32 first = threadIdx.x; first < classes; first += blockDim.x) {
      Run best{0, 0};
#pragma unroll 2
      for (i32 number = first; number < runs; number += classes) {
        T total = 0;
        for (const T weight : witness_at(mask, number).weights) {
          own.add(weight);
          total += weight;
        }
        const u64 standing = u64(Keys<T>::of(total)) << 32 | ~u32(number);
        best = standing > best.standing ? Run{standing, total} : best;
      }
      heaviest[first] = best;
    }
    own = {warp_sum(own.sum), warp_sum(own.energy), warp_most(own.most), warp_sum(own.fractions)};
    if (lane() == 0) {
      of_warps[threadIdx.x / 32] = own;
    }
    __syncthreads();

    if (int(threadIdx.x) >= classes) {
      return;
    }
    MaskCensus all;
#pragma unroll 1
    for (int warp = 0; warp * 32 < min(classes, int(blockDim.x)); ++warp) {
      all.merge(of_warps[warp]);
    }
    const i32 wanted = MaskSurvey<T>::witnesses_among(runs);
    if (threadIdx.x == 0) {
      result.census = all;
      result.taps = i32(mask.rows * mask.columns);
      result.witness_count = wanted;
    }
#pragma unroll 1
    for (i32 first = threadIdx.x; first < classes; first += blockDim.x) {
      const Run run = heaviest[first];
      Witness<T> witness = witness_at(mask, run.number());
      i32 rank = 0;
      T so_far = run.weight;
#pragma unroll 8
      for (i32 i = 0; i < classes; ++i) {
        const Run other = heaviest[i];
        rank += other.standing > run.standing ? 1 : 0;
        so_far += other.standing > run.standing ? other.weight : 0;
      }
      if (rank < wanted) {
        witness.share = so_far / T(all.sum);
        result.witnesses[rank] = witness;
      }
    }
  }
};

}  // namespace skr::portable
