// Overlap-save correlation of long rows by 1-D FFTs, in one kernel that is bound by arithmetic and
// by shared memory's bandwidth.
//
// A block takes a stretch of 2N real samples as N complex ones, with the twist that
// correlate_fft.cuh describes, and holds the outputs in registers while plan/portable/verdict.hpp
// judges them. For those too small to vouch for themselves, it loads the stretch again and starts a
// direct sum at the mask's heaviest weights. A sum stops as soon as its products show that the
// FFT's value will do.
#pragma once

#include "backends/cuda/window/correlate.cuh"
#include "backends/cuda/window/fft.cuh"
#include "backends/cuda/window/fft_census.cuh"
#include "plan/portable/verdict.hpp"

namespace skr::portable {

/// Tiling has: T, the twisted Stages Along, and threads, one for each butterfly of the first stage.
template <class Tiling>
struct SignalFft : Tiling {
  using T = typename Tiling::T;
  using Along = typename Tiling::Along;
  using Arguments = SignalFftArguments<T>;
  using Tiling::threads;
  using Line = Transform<T, Along, 1, threads, true>;

  static constexpr int length = Along::length;
  static constexpr int warps = threads / 32;
  /// The samples and outputs of one thread, which are `threads` apart.
  static constexpr int each = 2 * Along::radix(0);
  /// The weights that a direct sum takes between two looks at whether to stop.
  static constexpr int group = 8;
  static_assert(each * threads == 2 * length && each <= 64);

  static Complex<T>* shared() {
    extern __shared__ __align__(16) u8 memory[];
    return reinterpret_cast<Complex<T>*>(memory);
  }

  /// The line in shared memory, with a gap after each of the last stage's butterflies.
  struct Spaced {
    static constexpr int gap_every = Along::radix(Along::count - 1);

    template <class Fly>
    static Complex<T>& at(const Fly& fly, int k) {
      const u32 first = fly.position(0);
      return (shared() + first + first / gap_every)[k * fly.stride + k * fly.stride / gap_every];
    }
    auto reader() const {
      return [](auto& fly) {
#pragma unroll
        for (int k = 0; k < fly.radix; ++k) {
          fly.v[k] = at(fly, k);
        }
      };
    }
    auto writer() const {
      return [](auto& fly) {
#pragma unroll
        for (int k = 0; k < fly.radix; ++k) {
          at(fly, k) = fly.v[k];
        }
      };
    }
  };

  template <class Fly>
  static T& part(Fly& fly, int k) {
    return k < fly.radix ? fly.v[k].re : fly.v[k - fly.radix].im;
  }

  /// The first `count` samples of a row from column `x`, and then zeros.
  struct Stretch {
    const Correlation<T>& work;
    const T* row;
    i64 x;
    int count;

    bool is_inside() const {
      return count == 2 * length && x >= 0 && x + count <= work.image.columns;
    }

    /// To shared memory, as real numbers. Each thread has the samples that `part` gives it.
    void copy() const {
      T* own = reinterpret_cast<T*>(shared()) + threadIdx.x;
      if (is_inside()) {
#pragma unroll 16
        for (int k = 0; k < each; ++k) {
          own[k * threads] = __ldg(row + x + threadIdx.x + k * threads);
        }
        return;
      }
#pragma unroll 1
      for (int k = 0; k < each; ++k) {
        const int at = k * threads + int(threadIdx.x);
        const i64 column = at < count ? fold(x + at, work.image.columns, work.boundary) : -1;
        own[k * threads] = column >= 0 ? __ldg(row + column) : at < count ? work.fill : T(0);
      }
    }

    /// The whole block calls it.
    template <class Fly>
    void read(Fly& fly) const {
      if (is_inside()) {
#pragma unroll
        for (int k = 0; k < each; ++k) {
          part(fly, k) = __ldg(row + x + threadIdx.x + k * threads);
        }
        return;
      }
      copy();
#pragma unroll
      for (int k = 0; k < each; ++k) {
        part(fly, k) = reinterpret_cast<const T*>(shared())[k * threads + threadIdx.x];
      }
      __syncthreads();
    }
  };

  /// One block makes the mask's spectrum, a dense copy of its weights, and as much of a survey as a
  /// verdict needs, with the heaviest group as its one witness.
  static void prepare(const Arguments& arguments) {
    __shared__ MaskCensus of_warps[warps];
    __shared__ unsigned long long heaviest;
    __shared__ u32 peak;
    const Planes<T>& mask = arguments.work.mask;
    const int taps = int(mask.columns);
    if (threadIdx.x == 0) {
      heaviest = peak = 0;
    }
    __syncthreads();
    MaskCensus own;
    unsigned long long own_heaviest = 0;
    OutputTally<T> spectrum;
    const auto read = [&](auto& fly) {
#pragma unroll
      for (int k = 0; k < each; ++k) {
        const int at = k * threads + int(threadIdx.x);
        part(fly, k) = at < taps ? __ldg(mask.data + at * mask.column_stride) : T(0);
      }
    };
#pragma unroll 1
    for (int first = group * threadIdx.x; first < taps; first += group * threads) {
      T total = 0;
#pragma unroll
      for (int at = first; at < first + group; ++at) {
        const T weight = at < taps ? __ldg(mask.data + at * mask.column_stride) : T(0);
        arguments.weights[at] = weight;
        own.add(weight);
        total += fabs(weight);
      }
      own_heaviest = max(own_heaviest, (unsigned long long)Keys<T>::of(total) << 32 | u32(first));
    }
    Line::forward(read, Spaced(), [&](auto& fly) {
#pragma unroll
      for (int k = 0; k < fly.radix; ++k) {
        // The conjugate makes it a correlation.
        arguments.spectrum[fly.number + k * (length / fly.radix)] =
            conj(fly.v[k]) * (T(1) / length);
        spectrum.add(fly.v[k].re);
        spectrum.add(fly.v[k].im);
      }
    });
    own = {warp_sum(own.sum), warp_sum(own.energy), warp_most(own.most), warp_sum(own.fractions)};
    own_heaviest = over_warp(own_heaviest, [](auto a, auto b) { return max(a, b); });
    const u32 own_peak = warp_most(same_bits<u32>(spectrum.most));
    if (lane() == 0) {
      of_warps[threadIdx.x / 32] = own;
      atomicMax(&heaviest, own_heaviest);
      atomicMax(&peak, own_peak);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      for (int warp = 1; warp < warps; ++warp) {
        own.merge(of_warps[warp]);
      }
      MaskSurvey<T>& survey = *arguments.mask;
      survey.census = own;
      survey.taps = taps;
      survey.spectrum_peak = peak;
      survey.witnesses[0].column = i32(u32(heaviest));
    }
  }

  /// Replaces an output with its direct sum, unless its products' magnitudes reach `enough`.
  static void check(const Arguments& arguments, const T* window, T enough, T* output) {
    const int taps = int(arguments.work.mask.columns);
    const int start = arguments.mask->witnesses[0].column;
    T sum = 0;
    T magnitudes = 0;
    int first = start;
    do {
      struct alignas(16) Weights {
        T at[group];
      };
      const Weights weights = *reinterpret_cast<const Weights*>(arguments.weights + first);
#pragma unroll
      for (int i = 0; i < group; ++i) {
        const T sample = first + i < taps ? window[first + i] : T(0);
        sum = fma(sample, weights.at[i], sum);
        magnitudes = fma(fabs(sample), fabs(weights.at[i]), magnitudes);
      }
      if (magnitudes >= enough) {
        return;
      }
      first = first + group < taps ? first + group : 0;
    } while (first != start);
    *output = sum;
  }

  /// `doubts` has a bit for each of the thread's outputs. A warp queues them until it has 32.
  static void check_all(const Arguments& arguments, u64 doubts, T enough, T* outputs) {
    __shared__ u16 queues[warps][64];
    u16* queue = queues[threadIdx.x / 32];
    u32 head = 0;
    u32 tail = 0;
#pragma unroll 1
    for (int k = 0; k <= each; ++k, doubts >>= 1) {
      const u32 lanes = __ballot_sync(~0U, doubts & 1);
      if (doubts & 1) {
        queue[(tail + __popc(lanes & ((1U << lane()) - 1))) % 64] = u16(k * threads + threadIdx.x);
      }
      tail += __popc(lanes);
      if (tail - head >= 32 || k == each) {
        __syncwarp();
        if (head + lane() < tail) {
          const int at = queue[(head + lane()) % 64];
          check(arguments, reinterpret_cast<const T*>(shared()) + at, enough, outputs + at);
        }
        head += 32;
        __syncwarp();
      }
    }
  }

  static void compute(const Arguments& arguments) {
    __shared__ Census of_warps[warps];
    __shared__ T snap;
    __shared__ T enough;
    const Correlation<T>& work = arguments.work;
    const int taps = int(work.mask.columns);
    const Corner corner = work.corner(blockIdx.x, 1, 2 * length - taps + 1);
    const int outputs = at_most(work.output.columns - corner.x, 2 * length - taps + 1);
    const Stretch stretch{
        work,
        work.image.data + corner.item * work.image.batch_stride + corner.y * work.image.row_stride,
        corner.x - work.left, outputs + taps - 1};
    Census* own_census = of_warps + threadIdx.x / 32;

    const auto read = [&](auto& fly) {
      const bool mask_is_whole = arguments.mask->census.fractions == 0;
      stretch.read(fly);
      InputTally<T> tally;
      if (mask_is_whole) {
#pragma unroll
        for (int k = 0; k < each; ++k) {
          tally.add_kind(part(fly, k));
        }
      }
#pragma unroll
      for (int k = 0; k < each; ++k) {
        tally.add(part(fly, k));
      }
      tally.report(own_census);
    };
    Line::forward(read, Spaced(), [&](auto& fly) {
#pragma unroll
      for (int k = 0; k < fly.radix; ++k) {
        const auto pair =
            __ldcg(as_vector(arguments.spectrum + fly.number + k * (length / fly.radix)));
        fly.v[k] = fused_product(fly.v[k], Complex<T>{pair.x, pair.y});
      }
      fly.backward();
      Spaced().writer()(fly);
    });
    __syncthreads();
    T sums[each];
    Line::template backward<Along::count - 2>(Spaced().reader(), Spaced(), [&](auto& fly) {
      OutputTally<T> tally;
#pragma unroll
      for (int k = 0; k < each; ++k) {
        sums[k] = part(fly, k);
        tally.add(sums[k]);
      }
      tally.report(own_census);
    });
    __syncthreads();

    T* to = work.output_at(corner);
    const int left = outputs - int(threadIdx.x);
    const auto store = [&] {
#pragma unroll
      for (int k = 0; k < each; ++k) {
        if (k * threads < left) {
          to[k * threads + threadIdx.x] = sums[k] + T(0);  // zeros can come back with minus signs
        }
      }
    };
    store();
    if (threadIdx.x == 0) {
      judge(*arguments.mask, of_warps, snap, enough);
    }
    __syncthreads();
    if (const T reach = snap; reach >= 0) {
#pragma unroll
      for (T& sum : sums) {
        sum = fabs(sum - rint(sum)) <= reach ? rint(sum) : sum;
      }
      store();
    }
    const T least = enough;
    u64 doubts = 0;
#pragma unroll
    for (int k = 0; k < each; ++k) {
      doubts |= k * threads < left && !(fabs(sums[k]) >= least) ? u64(1) << k : 0;
    }
    if (__syncthreads_or(doubts != 0) != 0) {
      stretch.copy();
      __syncthreads();
      check_all(arguments, doubts, least, to);
    }
  }

  /// `enough` is a NaN, which nothing reaches, if the transform means nothing.
  static void judge(const MaskSurvey<T>& mask, const Census* of_warps, T& snap, T& enough) {
    Census all;
#pragma unroll 1
    for (int warp = 0; warp < warps; ++warp) {
      all.merge(of_warps[warp]);
    }
    const Verdict<T> verdict = Judge<T>(mask, 31 - __clz(2 * length)).verdict(all);
    snap = verdict.snap;
    enough = verdict.is_trusted ? verdict.whole_threshold : not_a_number<T>();
  }
};

}  // namespace skr::portable
