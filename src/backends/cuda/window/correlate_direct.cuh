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

#include "backends/cuda/window/correlate.cuh"
#include "backends/cuda/window/window_formulas.cuh"

namespace skr::portable {

enum class MaskIn { parameter, memory, patches };

template <int count, class T>
inline void start_copy(T* shared, const T* global) {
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

inline void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

/// Tiling has: T, mask_in, mask_rows and mask_columns (of a patch, if there are several), unroll
/// (of the loop over the mask's columns), columns, thread_rows, rows_per_thread, piece (the
/// elements in one copy to shared memory), skew (the columns that a tile starts early, to align
/// those copies), padded, and the formulas Before and After.
template <class Tiling>
struct DirectCorrelation : Tiling {
  using T = typename Tiling::T;
  using Before = typename Tiling::Before;
  using After = typename Tiling::After;
  using Tiling::columns, Tiling::mask_columns, Tiling::mask_in, Tiling::mask_rows, Tiling::padded,
      Tiling::piece, Tiling::rows_per_thread, Tiling::skew, Tiling::thread_rows;

  static constexpr bool in_patches = mask_in == MaskIn::patches;
  static constexpr int threads = columns * thread_rows;
  static constexpr int rows = thread_rows * rows_per_thread;
  static constexpr int tile_rows = rows + mask_rows - 1;
  static constexpr int pieces_across = (skew + columns + mask_columns - 2) / piece + 1;
  static constexpr int pitch = pieces_across * piece;

  struct Arguments {
    Correlation<T> work;
    FormulaArguments<Before> before;
    FormulaArguments<After> after;
    T weights[mask_in == MaskIn::parameter ? mask_rows * mask_columns : 1];
  };

  /// The part of a tile that is inside the image.
  struct Inside {
    int top;
    int left;
    int bottom;
    int right;
  };

  /// Copies `across` columns of pieces from `first`.
  template <int first, int across>
  static void load_columns(T* tile, const T* corner, i64 stride, Inside inside) {
    constexpr int step = threads / across;
    const int x = (first + int(threadIdx.x) % across) * piece;
    const int y = int(threadIdx.x) / across;
    if (x >= inside.left && x < inside.right && y < step) {
      const T* from = corner + y * stride + x;
#pragma unroll
      for (int i = 0; i < tile_rows; i += step, from += step * stride) {
        if (y + i >= inside.top && y + i < inside.bottom) {
          start_copy<piece>(tile + (y + i) * pitch + x, from);
        }
      }
    }
  }

  /// Fills in a box of the tile by the boundary's rule. The tile starts at `origin` in the image.
  static void load_outside(T* tile, const Correlation<T>& work, Corner origin, Inside box) {
    const int width = box.right - box.left;
    const int count = width > 0 ? width * (box.bottom - box.top) : 0;
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += threads) {
      const int y = box.top + int(u32(i) / u32(width));
      const int x = box.left + int(u32(i) % u32(width));
      const i64 row = fold(origin.y + y, work.image.rows, work.boundary);
      const T* column = padded_column(work, origin.item, origin.x + x);
      if (row < 0 || column == nullptr) {
        tile[y * pitch + x] = work.fill;
      } else {
        start_copy<1>(tile + y * pitch + x, column + row * work.image.row_stride);
      }
    }
  }

  /// Loads what `outputs` rows and columns need. The rest may stay undefined: it reaches only
  /// outputs that aren't stored.
  static void load_tile(T* tile, const Correlation<T>& work, Corner origin, int output_rows,
                        int output_columns) {
    const auto clamp = [](i64 at, int most) { return padded && at < 0 ? 0 : at_most(at, most); };
    const Inside inside{
        padded ? clamp(-origin.y, tile_rows) : 0, padded ? clamp(-origin.x, pitch) : 0,
        clamp(work.image.rows - origin.y, tile_rows), clamp(work.image.columns - origin.x, pitch)};
    const i64 stride = work.image.row_stride;
    const T* corner =
        work.image.data + origin.item * work.image.batch_stride + origin.y * stride + origin.x;
    constexpr int body = columns / piece;
    load_columns<0, body>(tile, corner, stride, inside);
    if constexpr (pieces_across > body) {
      load_columns<body, pieces_across - body>(tile, corner, stride, inside);
    }
    const int bottom = output_rows + mask_rows - 1;
    const int right = skew + output_columns + mask_columns - 1;
    if (padded &&
        (inside.top > 0 || inside.left > 0 || inside.bottom < bottom || inside.right < right)) {
#pragma unroll 1
      for (int side = 0; side < 4; ++side) {
        load_outside(tile, work, origin,
                     side == 0   ? Inside{0, skew, inside.top, right}
                     : side == 1 ? Inside{inside.bottom, skew, bottom, right}
                     : side == 2 ? Inside{inside.top, skew, inside.bottom, inside.left}
                                 : Inside{inside.top, inside.right, inside.bottom, right});
      }
    }
  }

  /// Computes the tile from the formula of the image.
  static void produce_tile(T* tile, const Arguments& arguments, Corner origin) {
    using Index = typename Before::Index;
    constexpr int each = (tile_rows * pitch + threads - 1) / threads;
    constexpr int rounds = (each + Before::batch) / (Before::batch + 1);
    constexpr int batch = (each + rounds - 1) / rounds;
    __shared__ Index folded[tile_rows + pitch];
    const Correlation<T>& work = arguments.work;
#pragma unroll 1
    for (int i = threadIdx.x; i < tile_rows + pitch; i += threads) {
      const bool is_row = i < tile_rows;
      folded[i] = Index(fold(is_row ? origin.y + i : origin.x + (i - tile_rows),
                             is_row ? work.image.rows : work.image.columns,
                             padded ? work.boundary : Boundary::Nearest));
    }
    __syncthreads();
    const Formula<Before> formula(arguments.before, origin.item);
#pragma unroll 1
    for (u32 first = threadIdx.x; first < tile_rows * pitch; first += batch * threads) {
      Several<Index, batch> ys;
      Several<Index, batch> xs;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const u32 at = min(first + i * threads, u32(tile_rows * pitch - 1));
        ys.at[i] = folded[at / pitch];
        xs.at[i] = folded[tile_rows + at % pitch];
      }
      const auto values = formula.template produce<padded>(ys, xs, work.fill);
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (first + i * threads < tile_rows * pitch) {
          tile[first + i * threads] = values.at[i];
        }
      }
    }
  }

  /// Adds one mask column. A missing row is skipped, not zero: zero times infinity is NaN.
  template <class Weight>
  static void add_column(T (&sums)[rows_per_thread], const T* column, int rows_in_use,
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
          sums[y] = multiply_add(values[y + i], w, sums[y]);
        }
      }
    }
  }

  static void compute(const Arguments& arguments) {
    __shared__ __align__(16) T tile[tile_rows * pitch];
    __shared__ T patch[mask_in == MaskIn::parameter ? 1 : mask_rows * mask_columns];
    const Correlation<T>& work = arguments.work;
    const Planes<T>& mask = work.mask;
    const Corner corner = work.corner(blockIdx.x, rows, columns);
    const int output_rows = at_most(work.output.rows - corner.y, rows);
    const int output_columns = at_most(work.output.columns - corner.x, columns);
    const int x = int(threadIdx.x) % columns;
    const int y = int(threadIdx.x) / columns * rows_per_thread;
    const T* own = tile + y * pitch + skew + x;

    T sums[rows_per_thread] = {};
    for (i64 down = 0; down < (in_patches ? mask.rows : 1); down += mask_rows) {
      for (i64 across = 0; across < (in_patches ? mask.columns : 1); across += mask_columns) {
        const Corner origin{corner.item, corner.y + down - (padded ? work.top : 0),
                            corner.x + across - (padded ? work.left + skew : 0)};
        if constexpr (is_present<Before>) {
          produce_tile(tile, arguments, origin);
        } else {
          load_tile(tile, work, origin, output_rows, output_columns);
        }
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
#pragma unroll(Tiling::unroll)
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

    const int count = output_rows - y;
    if (x >= output_columns) {
      return;
    }
    if constexpr (is_present<After>) {
      consume_column<rows_per_thread>(arguments.after, corner.item, corner.y + y, corner.x + x,
                                      count, [&](int i) { return sums[i]; });
    } else {
      T* to = work.output_at(corner) + y * work.output.row_stride + x;
#pragma unroll
      for (int i = 0; i < rows_per_thread; ++i, to += work.output.row_stride) {
        if (i < count) {
          *to = sums[i];
        }
      }
    }
  }
};

}  // namespace skr::portable
