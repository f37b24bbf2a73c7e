// What goes before and after a call to cuSOLVER or cuBLAS. Each is small beside that call.
#pragma once

#include "backends/cuda/jit/warp.cuh"
#include "backends/cuda/linalg/matrix_arguments.cuh"

namespace skr::portable::linalg {

inline i64 thread_number() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }

inline bool runs_along_rows(const Matrices& matrices) {
  return max(matrices.column_stride, -matrices.column_stride) <=
         max(matrices.row_stride, -matrices.row_stride);
}

/// Copies matrices between layouts. Tiles are turned in shared memory, and matrices too narrow for
/// that go element by element in the order of the target.
template <class T, bool is_tiled>
struct Arrange {
  using Arguments = ArrangeArguments;
  static constexpr int side = Arguments::side;

  static T take(const Arguments& arguments, i64 item, i64 i, i64 j) {
    T x = arguments.from.get<T>(item, i, j);
    if (arguments.scaling != 0) {
      const i32 exponent = min(max(arguments.exponents[item] - 1023, -1022), 1022);
      x = cast<T>(cast<Wide<T>>(x) * two_to(exponent * arguments.scaling));
    } else if (arguments.exponents != nullptr) {
      const i32 biased = is_finite(x) ? i32(same_bits<u64>(greater_part(x)) >> 52) : 2047;
      i32* greatest = arguments.exponents + item;
      if (biased > arguments.floor && biased > *greatest &&
          biased > *static_cast<volatile i32*>(greatest)) {
        atomicMax(greatest, biased);
      }
    }
    if (is_finite(x) || (arguments.fault == nullptr && arguments.exponents == nullptr)) {
      return x;
    }
    if (arguments.fault != nullptr) {
      note_fault(arguments.fault, item, arguments.cause);
    }
    return T{};
  }

  static void run(const Arguments& arguments) {
    const i64 number = is_tiled ? i64(blockIdx.x) : thread_number();
    const i64 item = arguments.all.quotient(number);
    const i64 within = number - item * arguments.all.value;
    const i64 line = arguments.along.quotient(within);
    const i64 place = within - line * arguments.along.value;
    const bool stores_rows = runs_along_rows(arguments.to);
    const i64 row = stores_rows ? line : place;
    const i64 column = stores_rows ? place : line;
    if constexpr (is_tiled) {
      copy_tile(arguments, item, row * side, column * side, stores_rows);
    } else if (item < arguments.batch) {
      const T x = take(arguments, item, row, column);
      if (arguments.to.exists()) {
        arguments.to.set<T>(item, row, column, x);
      }
    }
  }

  static void copy_tile(const Arguments& arguments, i64 item, i64 top, i64 left, bool stores_rows) {
    __shared__ T tile[side][side + 1];
    const auto each = [&](bool along_rows, const auto& visit) {
#pragma unroll
      for (int line = 0; line < side; line += 8) {
        const int i = along_rows ? line + int(threadIdx.x) / side : lane();
        const int j = along_rows ? lane() : line + int(threadIdx.x) / side;
        if (top + i < arguments.rows && left + j < arguments.columns) {
          visit(i, j);
        }
      }
    };
    const Form form = arguments.from.form;
    const bool is_mirrored = left > top && (form == Form::Symmetric || form == Form::Hermitian);
    each(runs_along_rows(arguments.from) != is_mirrored,
         [&](int i, int j) { tile[i][j] = take(arguments, item, top + i, left + j); });
    if (arguments.to.exists()) {
      __syncthreads();
      each(stores_rows,
           [&](int i, int j) { arguments.to.set<T>(item, top + i, left + j, tile[i][j]); });
    }
  }
};

/// Runs `Step::each` on `count` threads.
template <class Step, class T>
struct Stepwise {
  using Arguments = StepArguments;

  static void run(const Arguments& arguments) {
    if (thread_number() < arguments.count) {
      Step::template each<T>(arguments, thread_number());
    }
  }
};

/// Lists the address of each matrix in `other`, for the batched routines.
struct ListAddresses {
  template <class T>
  static void each(const StepArguments& arguments, i64 item) {
    static_cast<T**>(arguments.other)[item] = &arguments.factors.at<T>(item, 0, 0);
  }
};

struct JudgeInfo {
  template <class T>
  static void each(const StepArguments& arguments, i64 item) {
    note_fault(arguments.fault, item,
               arguments.integers[item] != 0 ? arguments.cause : Cause::None);
  }
};

struct JudgeDiagonal {
  template <class T>
  static void each(const StepArguments& arguments, i64 thread) {
    const i64 item = thread / arguments.problem.rows;
    const i64 k = thread % arguments.problem.rows;
    const bool is_zero = rough_size(arguments.factors.get<T>(item, k, k)) == 0;
    note_fault(arguments.fault, item, is_zero ? Cause::Singular : Cause::None);
  }
};

/// Of square matrices, with a thread for each column.
struct NormaliseColumns {
  template <class T>
  static void each(const StepArguments& arguments, i64 thread) {
    const i64 side = arguments.count / arguments.problem.batch;
    T* column = &arguments.factors.at<T>(thread / side, 0, thread % side);
    f64 squares = 0;
    for (i64 i = 0; i < side; ++i) {
      squares += squared_size(column[i]);
    }
    const f64 scale = squares > 0 ? rsqrt(squares) : 1;
    for (i64 i = 0; i < side; ++i) {
      column[i] = number<T>(re(column[i]) * scale, im(column[i]) * scale);
    }
  }
};

/// Eight lanes share each pivot. The count is a multiple of 32.
struct JudgePivots {
  template <class T>
  static void each(const StepArguments& arguments, i64 thread) {
    const i64 item = min(thread / 8 / arguments.problem.rows, arguments.problem.batch - 1);
    const i64 k = thread / 8 % arguments.problem.rows;
    f64 noise = noise_in_pivot<T>(arguments.factors, item, k, thread % 8, 8);
    for (int gap = 4; gap > 0; gap /= 2) {
      noise += __shfl_xor_sync(~0U, noise, gap);
    }
    note_fault(arguments.fault, item, judge_pivot(arguments.factors.at<T>(item, k, k), noise));
  }
};

/// `other` has an exponent above 0 for each matrix that wasn't finite.
struct MultiplyPivots {
  template <class T>
  static void each(const StepArguments& arguments, i64 item) {
    Determinant<T>::store(arguments.problem, item, arguments.factors,
                          arguments.integers + item * arguments.problem.rows,
                          static_cast<const i32*>(arguments.other)[item] == 0);
  }
};

struct PlaceRows {
  template <class T>
  static void each(const StepArguments& arguments, i64 thread) {
    const Problem& problem = arguments.problem;
    const i64 item = thread / problem.rows;
    const i64 row = thread % problem.rows;
    problem.results[0].at<i64>(item, row, 0) =
        place_of_row(row, arguments.integers + item * problem.steps(), problem.steps());
  }
};

/// cuBLAS has no batched routine for this. A thread reflects one column of the identity where it
/// lies in the result, and `other` has the reflectors' scales.
struct FormQ {
  template <class T>
  static void each(const StepArguments& arguments, i64 thread) {
    const Problem& problem = arguments.problem;
    const i64 item = thread / problem.width;
    const i64 j = thread % problem.width;
    const i64 m = problem.rows;
    const i64 step = problem.results[0].row_stride;
    T* __restrict__ x = &problem.results[0].at<T>(item, 0, j);
    for (i64 i = 0; i < m; ++i) {
      x[i * step] = number<T>(i == j ? 1 : 0);
    }
    for (i64 k = problem.steps() - 1; k >= 0; --k) {
      if (k > j) {
        continue;
      }
      const T* __restrict__ v = &arguments.factors.at<T>(item, 0, k);
      Wide<T> sum = cast<Wide<T>>(x[k * step]);
#pragma unroll 4
      for (i64 i = k + 1; i < m; ++i) {
        sum = sum + cast<Wide<T>>(conjugate(v[i]) * x[i * step]);
      }
      const T along =
          cast<T>(sum) * static_cast<const T*>(arguments.other)[item * problem.steps() + k];
      x[k * step] = x[k * step] - along;
#pragma unroll 4
      for (i64 i = k + 1; i < m; ++i) {
        x[i * step] = x[i * step] - v[i] * along;
      }
    }
  }
};

/// A real matrix's right eigenvectors, by its values in `other`.
struct UnpackPairs {
  template <class T>
  static void each(const StepArguments& arguments, i64 thread) {
    const i64 n = arguments.problem.rows;
    const i64 item = thread / n / n;
    const i64 i = thread / n % n;
    const i64 j = thread % n;
    const f64 imaginary = static_cast<const Complex<T>*>(arguments.other)[item * n + j].im;
    arguments.problem.results[2].set<Complex<T>>(
        item, i, j, unpacked<T>(arguments.factors, item, i, j, imaginary));
  }
};

}  // namespace skr::portable::linalg
