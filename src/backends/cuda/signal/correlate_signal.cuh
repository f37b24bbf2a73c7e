// Direct correlation of a few long rows with a mask of one row. It is bound by memory up to about
// 48 taps, and adds in correlate_direct.cuh's order.
//
// A block copies a stretch of one row to shared memory, and each thread keeps a run of sums in
// registers. The run is odd, so threads share no bank. A second trip through shared memory makes
// the stores coalesced. A long mask is taken a patch at a time.
#pragma once

#include "backends/cuda/window/correlate.cuh"
#include "backends/cuda/window/window_formulas.cuh"

namespace skr::portable {

/// Tiling has: T, threads, run, parameter_taps (room for the mask in the parameter, or 0 if it is
/// in memory), and the formulas Before and After.
template <class Tiling>
struct SignalCorrelation : Tiling {
  using T = typename Tiling::T;
  using Before = typename Tiling::Before;
  using After = typename Tiling::After;
  using Tiling::parameter_taps, Tiling::run, Tiling::threads;

  static constexpr int columns = threads * run;
  static constexpr int patch_taps = threads;
  static constexpr int unrolled_taps = 16;

  struct Arguments {
    Correlation<T> work;
    FormulaArguments<Before> before;
    FormulaArguments<After> after;
    T weights[parameter_taps > 0 ? parameter_taps : 1];
  };

  /// Fills the first `count` elements of the tile from `origin` in the image.
  static void load_tile(T* tile, const Correlation<T>& work, Corner origin, int count) {
    const T* row =
        work.image.data + origin.item * work.image.batch_stride + origin.y * work.image.row_stride;
    if (origin.x >= 0 && origin.x + count <= work.image.columns) {
      T values[run + 1];
#pragma unroll
      for (int i = 0; i <= run; ++i) {
        const int at = i * threads + int(threadIdx.x);
        values[i] = at < count ? __ldg(row + origin.x + at) : T(0);
      }
#pragma unroll
      for (int i = 0; i <= run; ++i) {
        tile[i * threads + threadIdx.x] = values[i];
      }
      return;
    }
#pragma unroll 1
    for (int at = threadIdx.x; at < count; at += threads) {
      const i64 x = fold(origin.x + at, work.image.columns, work.boundary);
      tile[at] = x < 0 ? work.fill : __ldg(row + x);
    }
  }

  static __noinline__ i64 folded(i64 x, i64 extent, Boundary boundary) {
    return fold(x, extent, boundary);
  }

  static void produce_tile(T* tile, const Arguments& arguments, Corner origin, int count) {
    using Index = typename Before::Index;
    constexpr int batch = Before::batch;
    static_assert((run + 1) % batch == 0);
    const Correlation<T>& work = arguments.work;
    const Formula<Before> formula(arguments.before, origin.item);
    const bool is_inside = origin.x >= 0 && origin.x + count <= work.image.columns;
#pragma unroll 1
    for (int first = threadIdx.x; first < count; first += batch * threads) {
      Several<Index, batch> ys;
      Several<Index, batch> xs;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const i64 x = origin.x + min(first + i * threads, count - 1);
        ys.at[i] = Index(origin.y);
        xs.at[i] = Index(is_inside ? x : folded(x, work.image.columns, work.boundary));
      }
      const auto values = formula.template produce<true>(ys, xs, work.fill);
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        tile[first + i * threads] = values.at[i];
      }
    }
  }

  /// A missing weight is skipped, not zero: zero times infinity is NaN.
  static void add_patch(T (&sums)[run], const T* own, const T* patch, int taps) {
#pragma unroll 1
    for (int first = 0; first < taps; first += unrolled_taps) {
      T values[run + unrolled_taps - 1];
#pragma unroll
      for (int i = 0; i < run + unrolled_taps - 1; ++i) {
        values[i] = own[first + i];
      }
#pragma unroll
      for (int j = 0; j < unrolled_taps; ++j) {
        if (first + j < taps) {
          const T weight = patch[first + j];
#pragma unroll
          for (int i = 0; i < run; ++i) {
            sums[i] = multiply_add(values[i + j], weight, sums[i]);
          }
        }
      }
    }
  }

  static void compute(const Arguments& arguments) {
    __shared__ T tile[columns + patch_taps];
    __shared__ T patch[patch_taps];
    const Correlation<T>& work = arguments.work;
    const Corner corner = work.corner(blockIdx.x, 1, columns);
    const int outputs = at_most(work.output.columns - corner.x, columns);
    const int x = threadIdx.x;

    T sums[run] = {};
#pragma unroll 1
    for (i64 first = 0; first < work.mask.columns; first += patch_taps) {
      const int taps = at_most(work.mask.columns - first, patch_taps);
      const Corner origin{corner.item, corner.y, corner.x + first - work.left};
      if (x < taps) {
        patch[x] = parameter_taps > 0 ? arguments.weights[x]
                                      : work.mask.data[(first + x) * work.mask.column_stride];
      }
      if constexpr (is_present<Before>) {
        produce_tile(tile, arguments, origin, outputs + taps - 1);
      } else {
        load_tile(tile, work, origin, outputs + taps - 1);
      }
      __syncthreads();
      if (x * run < outputs) {
        add_patch(sums, tile + x * run, patch, taps);
      }
      __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < run; ++i) {
      tile[x * run + i] = sums[i];
    }
    __syncthreads();

    if constexpr (is_present<After>) {
      using Index = typename After::Index;
      const Formula<After> formula(arguments.after, corner.item);
#pragma unroll(After::is_long ? 1 : 3)
      for (int at = x; at < outputs; at += threads) {
        formula.consume(Index(corner.y), Index(corner.x) + at, 1, Several<T, 1>{{tile[at]}});
      }
    } else {
      T* to = work.output_at(corner);
#pragma unroll
      for (int i = 0; i < run; ++i) {
        if (i * threads + x < outputs) {
          to[i * threads + x] = tile[i * threads + x];
        }
      }
    }
  }
};

}  // namespace skr::portable
