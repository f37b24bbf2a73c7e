// Direct correlation of an image too thin to fill a tile, with a small mask. A thread has one
// output, and the cache serves its neighbours. It adds in correlate_direct.cuh's order.
#pragma once

#include "backends/cuda/window/correlate.cuh"

namespace skr::portable {

/// The tiles of `work` are single outputs, of which there are fewer than 2^31.
template <class T, int mask_rows, int mask_columns, bool mask_in_parameter>
struct ThinCorrelation {
  struct Arguments {
    Correlation<T> work;
    i64 outputs;
    T weights[mask_rows * mask_columns];
  };

  static __noinline__ i64 folded(i64 index, i64 extent, Boundary boundary) {
    return fold(index, extent, boundary);
  }

  static i32 source_of(i32 index, i64 extent, Boundary boundary) {
    return u32(index) < u32(extent)     ? index
           : boundary == Boundary::Fill ? -1
                                        : i32(folded(index, extent, boundary));
  }

  static void compute(const Arguments& arguments) {
    const Correlation<T>& work = arguments.work;
    const u32 own = blockIdx.x * blockDim.x + threadIdx.x;
    if (own >= u32(arguments.outputs)) {
      return;
    }
    const Corner at = work.corner(i32(own), 1, 1);
    const T* rows[mask_rows];
#pragma unroll
    for (int i = 0; i < mask_rows; ++i) {
      const i32 y = source_of(i32(at.y - work.top) + i, work.image.rows, work.boundary);
      rows[i] =
          y < 0 ? nullptr
                : work.image.data + at.item * work.image.batch_stride + y * work.image.row_stride;
    }
    T sum = 0;
#pragma unroll
    for (int j = 0; j < mask_columns; ++j) {
      const i32 x = source_of(i32(at.x - work.left) + j, work.image.columns, work.boundary);
#pragma unroll
      for (int i = 0; i < mask_rows; ++i) {
        const T value = x < 0 || rows[i] == nullptr ? work.fill : __ldg(rows[i] + x);
        const T weight =
            mask_in_parameter
                ? arguments.weights[i * mask_columns + j]
                : __ldg(work.mask.data + i * work.mask.row_stride + j * work.mask.column_stride);
        sum = multiply_add(value, weight, sum);
      }
    }
    *work.output_at(at) = sum;
  }
};

}  // namespace skr::portable
