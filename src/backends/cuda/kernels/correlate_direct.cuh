// Direct 2-D correlation.
//
// A block copies a tile of the image, with its halo, to shared memory. Each thread then keeps
// `rows_per_thread` outputs of one column in registers and walks down each mask column, so a value
// read from shared memory feeds one multiply-add for every mask row. Neighbouring threads take
// neighbouring columns: no bank conflicts, and coalesced stores at any width or alignment.
//
// Up to about 7 x 7 it is bound by memory bandwidth, and beyond that by the multiply-add units. A
// mask too large to unroll is taken a patch at a time, reloading the tile for each patch.
#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

enum class MaskIn { parameter, memory, patches };

/// Tiling has: T, mask_in, mask_rows and mask_columns (of a patch, if there are several), columns,
/// thread_rows, rows_per_thread, and piece, the elements in one copy to shared memory.
template <class Tiling>
struct CorrelationArguments {
  using T = typename Tiling::T;
  struct Planes {
    T* data;
    i64 rows;
    i64 columns;
    i64 batch_stride;
    i64 row_stride;
    i64 column_stride;
  };

  Planes image;
  Planes mask;
  Planes output;
  i64 tiles_across;
  i64 tiles_down;
  T weights[Tiling::mask_in == MaskIn::parameter ? Tiling::mask_rows * Tiling::mask_columns : 1];
};

template <int count, class T>
inline __device__ void start_copy(T* shared, const T* global) {
#if __CUDA_ARCH__ >= 800
  const u32 to = u32(__cvta_generic_to_shared(shared));
  if constexpr (count * sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(global));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(global),
                 "n"(count * sizeof(T)));
  }
#else
  struct alignas(count * sizeof(T)) Piece {
    T values[count];
  };
  *reinterpret_cast<Piece*>(shared) = *reinterpret_cast<const Piece*>(global);
#endif
}

inline __device__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

template <class Tiling>
struct DirectCorrelation : Tiling {
  using T = typename Tiling::T;
  using Tiling::columns, Tiling::mask_columns, Tiling::mask_in, Tiling::mask_rows, Tiling::piece,
      Tiling::rows_per_thread, Tiling::thread_rows;

  static constexpr int threads = columns * thread_rows;
  static constexpr int rows = thread_rows * rows_per_thread;
  static constexpr int tile_rows = rows + mask_rows - 1;
  static constexpr int pieces_across = (columns + mask_columns - 2) / piece + 1;
  static constexpr int pitch = pieces_across * piece;

  /// Copies `across` columns of pieces from `first`, as far as the image goes. What lies beyond it
  /// stays undefined, and reaches only outputs that aren't stored.
  template <int first, int across>
  static __device__ void load_columns(T* tile, const T* corner, i64 stride, int rows_left,
                                      int columns_left) {
    constexpr int step = threads / across;
    const int x = (first + int(threadIdx.x) % across) * piece;
    const int y = int(threadIdx.x) / across;
    if (x < columns_left && y < step) {
      const T* from = corner + y * stride + x;
#pragma unroll
      for (int i = 0; i < tile_rows; i += step, from += step * stride) {
        if (y + i < rows_left) {
          start_copy<piece>(tile + (y + i) * pitch + x, from);
        }
      }
    }
  }

  static __device__ void load_tile(T* tile, const T* corner, i64 stride, i64 image_rows_left,
                                   i64 image_columns_left) {
    const int rows_left = int(image_rows_left < tile_rows ? image_rows_left : tile_rows);
    const int columns_left = int(image_columns_left < pitch ? image_columns_left : pitch);
    constexpr int body = columns / piece;
    load_columns<0, body>(tile, corner, stride, rows_left, columns_left);
    if constexpr (pieces_across > body) {
      load_columns<body, pieces_across - body>(tile, corner, stride, rows_left, columns_left);
    }
  }

  /// Adds one mask column. A missing row is skipped, not zero: zero times infinity is NaN.
  template <class Weight>
  static __device__ void add_column(T (&sums)[rows_per_thread], const T* column, int rows_in_use,
                                    const Weight& weight) {
    T values[rows_per_thread + mask_rows - 1];
#pragma unroll
    for (int y = 0; y < rows_per_thread + mask_rows - 1; ++y) {
      values[y] = column[y * pitch];
    }
#pragma unroll
    for (int i = 0; i < mask_rows; ++i) {
      if (i < rows_in_use) {
        const T w = weight(i);
#pragma unroll
        for (int y = 0; y < rows_per_thread; ++y) {
          sums[y] = fma(values[y + i], w, sums[y]);
        }
      }
    }
  }

  static __device__ void run(const CorrelationArguments<Tiling>& arguments) {
    __shared__ __align__(16) T tile[tile_rows * pitch];
    __shared__ T patch[mask_in == MaskIn::parameter ? 1 : mask_rows * mask_columns];
    const auto& image = arguments.image;
    const auto& mask = arguments.mask;
    const auto& output = arguments.output;

    const u32 tile_row = blockIdx.x / u32(arguments.tiles_across);
    const i64 item = tile_row / u32(arguments.tiles_down);
    const i64 top = i64(tile_row % u32(arguments.tiles_down)) * rows;
    const i64 left = i64(blockIdx.x % u32(arguments.tiles_across)) * columns;
    const int x = int(threadIdx.x) % columns;
    const int y = int(threadIdx.x) / columns * rows_per_thread;
    const T* own = tile + y * pitch + x;

    T sums[rows_per_thread] = {};
    constexpr bool in_patches = mask_in == MaskIn::patches;
    for (i64 down = 0; down < (in_patches ? mask.rows : 1); down += mask_rows) {
      for (i64 across = 0; across < (in_patches ? mask.columns : 1); across += mask_columns) {
        load_tile(tile,
                  image.data + item * image.batch_stride + (top + down) * image.row_stride + left +
                      across,
                  image.row_stride, image.rows - top - down, image.columns - left - across);
        const int used_rows =
            in_patches && mask.rows - down < mask_rows ? int(mask.rows - down) : mask_rows;
        const int used_columns = in_patches && mask.columns - across < mask_columns
                                     ? int(mask.columns - across)
                                     : mask_columns;
        if constexpr (mask_in != MaskIn::parameter) {
          for (int k = int(threadIdx.x); k < mask_rows * mask_columns; k += threads) {
            const int i = k % mask_rows;
            const int j = k / mask_rows;
            if (i < used_rows && j < used_columns) {
              patch[k] =
                  mask.data[(down + i) * mask.row_stride + (across + j) * mask.column_stride];
            }
          }
        }
        finish_copies();
#pragma unroll(mask_rows* mask_columns <= 64 && !in_patches ? mask_columns : 1)
        for (int j = 0; j < used_columns; ++j) {
          add_column(sums, own + j, used_rows, [&](int i) {
            return mask_in == MaskIn::parameter ? arguments.weights[i * mask_columns + j]
                                                : patch[j * mask_rows + i];
          });
        }
        if constexpr (in_patches) {
          __syncthreads();
        }
      }
    }

    if (left + x < output.columns) {
      T* to = output.data + item * output.batch_stride + (top + y) * output.row_stride + left + x;
      const i64 rows_left = output.rows - top - y;
      const int count = int(rows_left < rows_per_thread ? rows_left : rows_per_thread);
#pragma unroll
      for (int i = 0; i < rows_per_thread; ++i, to += output.row_stride) {
        if (i < count) {
          *to = sums[i];
        }
      }
    }
  }
};

}  // namespace skr::portable
