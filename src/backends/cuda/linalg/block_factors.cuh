// LU and QR for batches of middling matrices, in place and in LAPACK's forms. cuBLAS's batched LU
// gives wrong factors after a zero pivot, and its QR takes squares that leave the type's range.
//
// A block has a matrix, which stays in cache. At each step its first warp prepares a column, and
// then each warp updates some of the columns to the right, with its lanes running down them.
#pragma once

#include "backends/cuda/jit/warp.cuh"
#include "backends/cuda/linalg/matrix_arguments.cuh"

namespace skr::portable::linalg {

inline f64 warp_greatest(f64 own) {
  return over_warp(own, [](f64 a, f64 b) { return greater_of(a, b); });
}

template <class Method, class T>
struct BlockFactors {
  using Arguments = StepArguments;

  static void run(const Arguments& arguments) {
    const Problem& problem = arguments.problem;
    const int m = int(problem.rows);
    const int warp = int(threadIdx.x) / 32;
    for (int k = 0; k < problem.steps(); ++k) {
      T* column = &arguments.factors.at<T>(blockIdx.x, 0, k);
      const i64 step = blockIdx.x * problem.steps() + k;
      if (warp == 0) {
        Method::prepare(arguments, step, column, k, m);
      }
      __syncthreads();
      for (int j = k + 1 + warp; j < problem.columns; j += int(blockDim.x) / 32) {
        Method::update(arguments, step, column, column + i64(j - k) * m, k, m);
      }
      __syncthreads();
    }
  }
};

/// The pivots go to `integers`.
struct ByElimination {
  template <class T>
  static void prepare(const StepArguments& arguments, i64 step, T* column, int k, int m) {
    f64 most = -1;
    int best = k;
    for (int i = k + lane(); i < m; i += 32) {
      best = rough_size(column[i]) > most ? i : best;
      most = greater_of(rough_size(column[i]), most);
    }
    best = int(warp_least(u32(most == warp_greatest(most) ? best : m - 1)));
    arguments.integers[step] = best + 1;
    for (int j = lane(); j < arguments.problem.columns; j += 32) {
      T* other = column + i64(j - k) * m;
      const T upper = other[k];
      other[k] = other[best];
      other[best] = upper;
    }
    __syncwarp();
    for (int i = k + 1 + lane(); i < m && rough_size(column[k]) != 0; i += 32) {
      column[i] = column[i] / column[k];
    }
  }

  template <class T>
  static void update(const StepArguments& /*arguments*/, i64 /*step*/, const T* column, T* x, int k,
                     int m) {
    for (int i = k + 1 + lane(); i < m; i += 32) {
      x[i] = x[i] - column[i] * x[k];
    }
  }
};

/// The reflectors' scales go to `other`.
struct ByReflection {
  template <class T>
  static void prepare(const StepArguments& arguments, i64 step, T* column, int k, int m) {
    using W = Wide<T>;
    const W first = cast<W>(column[k]);
    f64 below = 0;
    for (int i = k + 1 + lane(); i < m; i += 32) {
      below = greater_of(greater_part(column[i]), below);
    }
    below = warp_greatest(below);
    const f64 scale = Reflector<W>::scale_for(first, below);
    f64 squares = 0;
    for (int i = k + 1 + lane(); i < m; i += 32) {
      squares += squared_size(cast<W>(column[i]) * scale);
    }
    const Reflector<W> reflector(first, scale, warp_sum(squares), below == 0);
    __syncwarp();
    for (int i = k + lane(); i < m; i += 32) {
      column[i] = cast<T>(i == k ? reflector.top : reflector.element_for(cast<W>(column[i])));
    }
    static_cast<T*>(arguments.other)[step] = cast<T>(reflector.tau);
  }

  template <class T>
  static void update(const StepArguments& arguments, i64 step, const T* column, T* x, int k,
                     int m) {
    T sum{};
    for (int i = k + lane(); i < m; i += 32) {
      sum = sum + (i == k ? x[i] : conjugate(column[i]) * x[i]);
    }
    const T along = number<T>(warp_sum(re(sum)), is_real<T> ? 0 : warp_sum(im(sum))) *
                    conjugate(static_cast<const T*>(arguments.other)[step]);
    for (int i = k + lane(); i < m; i += 32) {
      x[i] = x[i] - (i == k ? along : column[i] * along);
    }
  }
};

}  // namespace skr::portable::linalg
