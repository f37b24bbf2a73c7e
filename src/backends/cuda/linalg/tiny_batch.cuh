// Batches of tiny matrices, each in one thread's registers. The solvers are bound by memory, and
// Jacobi's methods by arithmetic in f64.
//
// A thread's matrix is contiguous, so a warp's accesses would be scattered. A block therefore moves
// its dense operands and results through shared memory, where each thread's are an odd number of
// elements apart.
#pragma once

#include "backends/cuda/linalg/matrix_arguments.cuh"
#include "plan/portable/tiny_rotations.hpp"

namespace skr::portable::linalg {

/// Operand or result number `which`. `count` is 0 unless it goes through shared memory.
template <int which, class T, int form, bool conjugates, int count, int row_stride,
          int column_stride>
struct Port {
  static constexpr int apart = count | 1;

  template <int threads>
  static T* room() {
    __shared__ T own[threads * apart];
    return own;
  }

  /// What the thread that has `item` sees.
  template <int threads>
  static Matrices view(const Matrices& given, i64 item) {
    if constexpr (count > 0) {
      return {room<threads>() + threadIdx.x * apart,
              0,
              row_stride,
              column_stride,
              Form(form),
              conjugates};
    } else {
      return {static_cast<T*>(given.data) + item * given.batch_stride,
              0,
              given.row_stride,
              given.column_stride,
              Form(form),
              conjugates};
    }
  }

  template <int threads, bool is_result>
  static void move(const Matrices& given, i64 batch) {
    if constexpr (count > 0) {
      const i64 first = i64(blockIdx.x) * threads;
      T* global = static_cast<T*>(given.data) + first * count;
      const int total = int(min(batch - first, i64(threads))) * count;
#pragma unroll 16
      for (int step = 0; step < count; ++step) {
        const u32 i = min(step * threads + int(threadIdx.x), total - 1);
        T& shared = room<threads>()[i / count * apart + i % count];
        if constexpr (is_result) {
          global[i] = shared;
        } else {
          shared = global[i];
        }
      }
    }
  }
};

template <class Body, class T, class Size, int threads, class A, class B, class R0, class R1,
          class R2>
struct TinyBatch {
  using Arguments = TinyArguments;

  static void run(const Arguments& arguments) {
    const Problem& given = arguments.problem;
    A::template move<threads, false>(given.a, given.batch);
    B::template move<threads, false>(given.b, given.batch);
    __syncthreads();
    const i64 thread = i64(blockIdx.x) * threads + threadIdx.x;
    const i64 item = arguments.shares.quotient(thread);
    if (item < given.batch) {
      const Size size{int(given.rows), int(given.columns)};
      const Problem own{1,
                        size.rows,
                        size.columns,
                        given.width,
                        A::template view<threads>(given.a, item),
                        B::template view<threads>(given.b, item),
                        {R0::template view<threads>(given.results[0], item),
                         R1::template view<threads>(given.results[1], item),
                         R2::template view<threads>(given.results[2], item)}};
      const i64 first = (thread - item * arguments.shares.value) * arguments.columns_of_a_share;
      const Share share{0, first, min(first + arguments.columns_of_a_share, given.width)};
      note_fault(arguments.fault, item, Body::template run<T>(own, share, size));
    }
    __syncthreads();
    R0::template move<threads, true>(given.results[0], given.batch);
    R1::template move<threads, true>(given.results[1], given.batch);
    R2::template move<threads, true>(given.results[2], given.batch);
  }
};

}  // namespace skr::portable::linalg
