// Direct 3-D correlation. It is bound by memory at 3 x 3 x 3, and beyond that by the multiply-add
// units.
//
// A block sweeps a tile along the first axis, and reads each of its planes once, through shared
// memory, while the next is on its way to registers. A thread has a run of one column's outputs in
// each of the planes that the mask still covers, so a value read from shared memory feeds a
// multiply-add for every plane and row of the mask.
#pragma once

#include "backends/cuda/volume/volume_arguments.cuh"
#include "backends/cuda/window/correlate.cuh"

namespace skr::portable {

/// Tiling has: Element, T, depth, mask_rows, mask_columns, columns, thread_rows and run.
template <class Tiling>
struct VolumeCorrelation : Tiling {
  using Element = typename Tiling::Element;
  using T = typename Tiling::T;
  using Arguments = VolumeArguments<Element, T>;
  using Tiling::columns, Tiling::depth, Tiling::mask_columns, Tiling::mask_rows, Tiling::run,
      Tiling::thread_rows;

  static constexpr int threads = columns * thread_rows;
  static constexpr int rows = thread_rows * run;
  static constexpr int pitch = columns + mask_columns - 1;
  static constexpr int area = (rows + mask_rows - 1) * pitch;
  static constexpr int loads = (area + threads - 1) / threads;
  static constexpr int taps = depth * mask_rows * mask_columns;
  /// The offset of what is outside the image, under a fill.
  static constexpr i32 filled = -0x7fffffff;

  /// One column of the mask, through all its planes.
  struct alignas(16) Slab {
    T at[depth][mask_rows];
  };

  static __noinline__ i64 folded(i64 index, i64 extent, Boundary boundary) {
    return fold(index, extent, boundary);
  }

  /// Where the image has what the output at `position` reads first, or -1 for the fill.
  static i64 source_of(const Arguments& work, int axis, i64 position) {
    const i64 index = position - work.before[axis];
    return u64(index) < u64(work.image_shape[axis])
               ? index
               : folded(index, work.image_shape[axis], work.boundary);
  }

  static void add_column(T (&sums)[depth][run], const T* column, const Slab& weights) {
    T values[run + mask_rows - 1];
#pragma unroll
    for (int y = 0; y < run + mask_rows - 1; ++y) {
      values[y] = column[y * pitch];
    }
#pragma unroll
    for (int h = 0; h < depth; ++h) {
#pragma unroll
      for (int i = 0; i < mask_rows; ++i) {
        const T weight = weights.at[h][i];
#pragma unroll
        for (int y = 0; y < run; ++y) {
          sums[h][y] = multiply_add(values[y + i], weight, sums[h][y]);
        }
      }
    }
  }

  static void compute(const Arguments& work) {
    __shared__ T tiles[2][loads * threads];
    __shared__ Slab slabs[mask_columns];
    i64 corner[3];
    i32 item = blockIdx.x;
#pragma unroll
    for (int axis = 2; axis >= 0; --axis) {
      const i32 rest = work.tiles[axis].quotient(item);
      corner[axis] = (item - rest * work.tiles[axis].value) * (axis == 2   ? columns
                                                               : axis == 1 ? rows
                                                                           : work.planes);
      item = rest;
    }
#pragma unroll 1
    for (int i = threadIdx.x; i < taps; i += threads) {
      const int row = i / mask_columns;
      slabs[i % mask_columns].at[row / mask_rows][row % mask_rows] = work.mask[i];
    }
    i32 offsets[loads];
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      const int at = min(i * threads + int(threadIdx.x), area - 1);
      const i64 y = source_of(work, 1, corner[1] + at / pitch);
      const i64 x = source_of(work, 2, corner[2] + at % pitch);
      offsets[i] =
          (y | x) < 0 ? filled : i32(y * work.image_strides[1] + x * work.image_strides[2]);
    }

    Element next[loads] = {};
    bool next_is_fill = false;
    const auto start_loads = [&](int plane) {
      const i64 z = source_of(work, 0, corner[0] + plane);
      const Element* first =
          work.image + item * work.batch_stride + max(z, i64(0)) * work.image_strides[0];
      next_is_fill = z < 0;
#pragma unroll
      for (int i = 0; i < loads; ++i) {
        if (offsets[i] != filled) {
          next[i] = __ldg(first + offsets[i]);
        }
      }
    };

    const int x = int(threadIdx.x) % columns;
    const int y = int(threadIdx.x) / columns * run;
    const i64 width = work.output_shape[2];
    const int stored =
        corner[2] + x < width ? at_most(work.output_shape[1] - corner[1] - y, run) : 0;
    T* to =
        work.output + corner[2] + x +
        ((item * work.output_shape[0] + corner[0]) * work.output_shape[1] + corner[1] + y) * width;
    const int planes = at_most(work.output_shape[0] - corner[0], int(work.planes)) + depth - 1;
    // Those of the output that is h planes before the one being read are sums[h].
    T sums[depth][run] = {};
    start_loads(0);
#pragma unroll 1
    for (int plane = 0; plane < planes; ++plane) {
      T* tile = tiles[plane % 2];
#pragma unroll
      for (int i = 0; i < loads; ++i) {
        tile[i * threads + threadIdx.x] =
            next_is_fill || offsets[i] == filled ? work.fill : T(next[i]);
      }
      __syncthreads();
      if (plane + 1 < planes) {
        start_loads(plane + 1);
      }
#pragma unroll(taps <= 64 ? mask_columns : 1)
      for (int j = 0; j < mask_columns; ++j) {
        add_column(sums, tile + y * pitch + x + j, slabs[j]);
      }
      if (plane >= depth - 1) {
        T* own = to;
#pragma unroll
        for (int i = 0; i < run; ++i, own += width) {
          if (i < stored) {
            *own = sums[depth - 1][i];
          }
        }
        to += work.output_shape[1] * width;
      }
#pragma unroll
      for (int i = 0; i < run; ++i) {
#pragma unroll
        for (int h = depth - 1; h > 0; --h) {
          sums[h][i] = sums[h - 1][i];
        }
        sums[0][i] = 0;
      }
    }
  }
};

}  // namespace skr::portable
