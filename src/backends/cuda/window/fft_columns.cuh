// Direct sums for scattered columns of 16 outputs, which an audit has listed.
//
// Each thread takes one. A warp's columns are mostly neighbours, so its loads coalesce, and each
// feeds up to 16 multiply-adds.
#pragma once

#include "backends/cuda/jit/warp.cuh"
#include "backends/cuda/window/correlate.cuh"

namespace skr::portable {

/// A bit for each output in a column.
using Rows = u32;

__noinline__ inline i64 fold_outside(i64 index, i64 extent, Boundary boundary) {
  return fold(index, extent, boundary);
}

template <class T>
struct Column {
  static constexpr int height = 16;
  using Sums = T[height];

  const Correlation<T>& work;
  Corner corner;

  int mask_rows() const { return int(work.mask.rows); }
  int mask_columns() const { return int(work.mask.columns); }
  const T* weight_at(int row, int column) const {
    return work.mask.data + row * work.mask.row_stride + column * work.mask.column_stride;
  }

  /// In instructions of a warp.
  i64 cost_of_column() const { return i64(mask_columns()) * ((mask_rows() + 15) / 16) * 16; }

  template <class Test>
  static Rows rows_where(const Test& test) {
    Rows rows = 0;
#pragma unroll
    for (int y = 0; y < height; ++y) {
      rows |= test(y) ? 1U << y : 0;
    }
    return rows;
  }

  template <class Use>
  void each_output(Rows rows, const Use& use) const {
    T* output = work.output_at(corner);
#pragma unroll
    for (int y = 0; y < height; ++y, output += work.output.row_stride) {
      if ((rows >> y & 1) != 0) {
        use(y, *output);
      }
    }
  }

  void store(const Sums& sums, Rows rows) const {
    each_output(rows, [&](int y, T& output) { output = sums[y]; });
  }

  /// Pixels down a column, counted from the first that these outputs read. Those past the first
  /// `wanted` are 0.
  template <int count>
  void load(T (&pixels)[count], int row, int column, int wanted) const {
    const Planes<T>& image = work.image;
    const auto source = [&](i64 index, i64 extent) {
      return u64(index) < u64(extent) ? index : fold_outside(index, extent, work.boundary);
    };
    const i64 y = corner.y - work.top + row;
    const i64 x = source(corner.x - work.left + column, image.columns);
    const T* first = image.data + corner.item * image.batch_stride + x;
    if (x >= 0 && y >= 0 && y + min(wanted, count) <= image.rows) {
      first += y * image.row_stride;
#pragma unroll
      for (int i = 0; i < count; ++i, first += image.row_stride) {
        pixels[i] = i < wanted ? __ldg(first) : 0;
      }
      return;
    }
    // Indexed at run time, so it is in local memory. That keeps this rare path short.
    T folded[count];
#pragma unroll 1
    for (int i = 0; i < count; ++i) {
      const i64 from = x < 0 ? -1 : source(y + i, image.rows);
      folded[i] = i >= wanted ? 0 : from < 0 ? work.fill : __ldg(first + from * image.row_stride);
    }
#pragma unroll
    for (int i = 0; i < count; ++i) {
      pixels[i] = folded[i];
    }
  }
};

/// Where a column's first output is, and which of its outputs are wanted.
struct ListedColumn {
  i32 tile;
  u16 y;
  u16 x;
  Rows rows;
};
static_assert(sizeof(ListedColumn) == 12, "the planner allocates for this");

template <class T>
struct ColumnSums {
  using Arguments = ColumnArguments<T>;

  static void run(const Arguments& arguments) {
    const i64 count = i64(*arguments.listed);
    const i64 threads = i64(gridDim.x) * blockDim.x;
    // Consecutive warps' work goes to different blocks, in case there is little of it.
#pragma unroll 1
    for (i64 n = (threadIdx.x / 32 * gridDim.x + blockIdx.x) * 32; n < count; n += threads) {
      const ListedColumn own = arguments.list[min(n + lane(), count - 1)];
      const Corner tile =
          arguments.work.corner(own.tile, int(arguments.rows), int(arguments.columns));
      sum({arguments.work, {tile.item, tile.y + own.y, tile.x + own.x}},
          n + lane() < count ? own.rows : 0);
    }
  }

  static void sum(const Column<T>& column, Rows rows) {
    constexpr int height = Column<T>::height;
    T sums[height] = {};
#pragma unroll 1
    for (int row = 0; row < column.mask_rows(); row += 16) {
      const int used = min(column.mask_rows() - row, 16);
      const int wanted = 31 - __clz(rows) + used;
#pragma unroll 1
      for (int j = 0; j < column.mask_columns(); ++j) {
        const T own = __ldg(column.weight_at(row + min(lane(), used - 1), j));
        T pixels[height + 15];
        column.load(pixels, row, j, wanted);
#pragma unroll
        for (int i = 0; i < 16; ++i) {
          if (i < used) {  // a missing row is skipped, not zero: zero times infinity is NaN
            const T weight = __shfl_sync(~0U, own, i);
#pragma unroll
            for (int y = 0; y < height; ++y) {
              sums[y] = fma(pixels[y + i], weight, sums[y]);
            }
          }
        }
      }
    }
    column.store(sums, rows);
  }
};

}  // namespace skr::portable
