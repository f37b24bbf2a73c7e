// Products of matrices of integers, which cuBLAS lacks. It is bound by the multipliers.
//
// A block has a square tile of the output, and a thread four rows and four columns of that. Slices
// of both operands pass through shared memory.
#pragma once

#include "backends/cuda/jit/arguments.cuh"

namespace skr::portable {

/// T has no sign.
template <class T>
struct IntegerProduct {
  using Arguments = ProductArguments<T>;
  using Sum = Wrapping<T>;
  static constexpr int side = Arguments::side;
  static constexpr int each = 4;
  static constexpr int threads = side * side / (each * each);
  static constexpr int depth = 16;

  using Slice = Sum[depth][side + each];

  /// Zeros stand for what lies past an edge. Neighbouring threads go the way that is contiguous.
  static void load(Slice& slice, const typename Arguments::Side& from, i64 item, i64 first,
                   i64 start, i64 length) {
#pragma unroll
    for (int i = threadIdx.x; i < side * depth; i += threads) {
      const int k = from.step == 1 ? i % depth : i / side;
      const int line = from.step == 1 ? i / depth : i % side;
      slice[k][line] = first + line < from.lines && start + k < length
                           ? from.data[item * from.batch_stride +
                                       (first + line) * from.line_stride + (start + k) * from.step]
                           : 0;
    }
  }

  static void run(const Arguments& arguments) {
    __shared__ __align__(16) Slice left;
    __shared__ __align__(16) Slice right;
    const i32 band = arguments.across.quotient(i32(blockIdx.x));
    const i64 item = arguments.down.quotient(band);
    const i64 top = (band - item * arguments.down.value) * side;
    const i64 first = (blockIdx.x - band * arguments.across.value) * side;
    const int y = int(threadIdx.x) / (side / each) * each;
    const int x = int(threadIdx.x) % (side / each) * each;
    Sum sums[each][each] = {};
    for (i64 start = 0; start < arguments.length; start += depth) {
      load(left, arguments.left, item, top, start, arguments.length);
      load(right, arguments.right, item, first, start, arguments.length);
      __syncthreads();
#pragma unroll
      for (int k = 0; k < depth; ++k) {
#pragma unroll
        for (int i = 0; i < each * each; ++i) {
          sums[i / each][i % each] += left[k][y + i / each] * right[k][x + i % each];
        }
      }
      __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < each * each; ++i) {
      const i64 row = top + y + i / each;
      const i64 column = first + x + i % each;
      if (row < arguments.left.lines && column < arguments.right.lines) {
        arguments.output[(item * arguments.left.lines + row) * arguments.right.lines + column] =
            T(sums[i / each][i % each]);
      }
    }
  }
};

}  // namespace skr::portable
