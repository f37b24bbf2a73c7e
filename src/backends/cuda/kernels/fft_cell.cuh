// Direct sums for some outputs of a correlation, in three ways: one at a time, from the few pixels
// that count, or all together.
//
// A warp takes a cell of 16 x 32 outputs, with a column in each lane, and reads the image through
// the first-level cache.
#pragma once

#include "backends/cuda/kernels/correlate.cuh"
#include "backends/cuda/kernels/warp.cuh"

namespace skr::portable {

/// A `Rows` has a bit for each output in a lane's column. Rows and columns of pixels count from the
/// first that the cell reads. The whole warp calls each function.
template <class T>
struct Cell {
  using Rows = u32;
  static constexpr int height = 16;
  using Column = T[height];

  const Correlation<T>& work;
  Corner corner;

  int mask_rows() const { return int(work.mask.rows); }
  int mask_columns() const { return int(work.mask.columns); }
  const T* weight_at(int row, int column) const {
    return work.mask.data + row * work.mask.row_stride + column * work.mask.column_stride;
  }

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
    T* output = work.output_at(corner) + lane();
#pragma unroll
    for (int y = 0; y < height; ++y, output += work.output.row_stride) {
      if ((rows >> y & 1) != 0) {
        use(y, *output);
      }
    }
  }

  void store(const Column& sums, Rows rows) const {
    each_output(rows, [&](int y, T& output) { output = sums[y]; });
  }

  /// Up to 32 pixels down a column of each lane's own, from a row that they share.
  template <int count>
  void load(T (&pixels)[count], int row, int column) const {
    const T* first = padded_column(work, corner.item, corner.x - work.left + column);
    const i64 y = corner.y - work.top + row;
    const i64 stride = work.image.row_stride;
    if (__all_sync(~0U, first != nullptr && y >= 0 && y + count <= work.image.rows)) {
      first += y * stride;
#pragma unroll
      for (int i = 0; i < count; ++i, first += stride) {
        pixels[i] = __ldg(first);
      }
      return;
    }
    const i64 own = fold(y + lane(), work.image.rows, work.boundary);
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const i64 source = __shfl_sync(~0U, own, i);
      pixels[i] = first == nullptr || source < 0 ? work.fill : __ldg(first + source * stride);
    }
  }

  /// The costs here are in instructions.
  i64 cost_of_all() const { return i64(mask_columns()) * ((mask_rows() + 15) / 16) * 400; }

  void sum_all(Column& sums) const {
#pragma unroll 1
    for (int row = 0; row < mask_rows(); row += 16) {
      const int used = min(mask_rows() - row, 16);
#pragma unroll 1
      for (int column = 0; column < mask_columns(); ++column) {
        const T own = __ldg(weight_at(row + min(lane(), used - 1), column));
        T pixels[height + 15];
        load(pixels, row, column + lane());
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
  }

  i64 cost_of_one() const { return (mask_rows() + 15) / 16 * ((mask_columns() + 31) / 32) * 160; }

  /// The warp shares each output's window.
  void store_each(Rows rows) const {
    each_bit(rows, [&](int y, int x) {
      T sum = 0;
#pragma unroll 1
      for (int row = 0; row < mask_rows(); row += 16) {
#pragma unroll 1
        for (int column = lane(); column - lane() < mask_columns(); column += 32) {
          T pixels[16];
          load(pixels, y + row, x + column);
          const int used = column < mask_columns() ? mask_rows() - row : 0;
          const T* weight = weight_at(row, column);
#pragma unroll
          for (int i = 0; i < 16; ++i, weight += work.mask.row_stride) {
            sum = i < used ? fma(pixels[i], __ldg(weight), sum) : sum;
          }
        }
      }
      sum = warp_sum(sum);
      if (lane() == x) {
        work.output_at(corner)[y * work.output.row_stride + x] = sum;
      }
    });
  }

  /// Calls `use(bit, lane)` in the whole warp, for each bit that any lane has.
  template <class Use>
  static void each_bit(u32 own, const Use& use) {
#pragma unroll 1
    for (u32 lanes = __ballot_sync(~0U, own != 0); lanes != 0; lanes &= lanes - 1) {
#pragma unroll 1
      for (u32 bits = __shfl_sync(~0U, own, __ffs(lanes) - 1); bits != 0; bits &= bits - 1) {
        use(__ffs(bits) - 1, __ffs(lanes) - 1);
      }
    }
  }

  /// Finds the pixels above `level` in the windows of `rows`, and maybe some outside them. Calls
  /// `use(bits, row, column)` with a bit for each of those among 16 rows of the lane's column.
  template <class Use>
  void scan(Rows rows, T level, const Use& use) const {
    Rows leftwards = rows;
    Rows rightwards = rows;
#pragma unroll
    for (int gap = 1; gap < 32; gap *= 2) {
      leftwards |= __shfl_up_sync(~0U, leftwards, gap);
      rightwards |= __shfl_down_sync(~0U, rightwards, gap);
    }
#pragma unroll 1
    for (int column = lane(); column - lane() < 31 + mask_columns(); column += 32) {
      const int leftmost = max(column - mask_columns() + 1, 0);
      const Rows readers = __shfl_sync(~0U, leftwards, min(column, 31)) &
                           __shfl_sync(~0U, rightwards, min(leftmost, 31)) &
                           (leftmost < 32 ? ~0U : 0);
      const int top = __ffs(readers) - 1;
      const int end = readers == 0 ? 0 : 31 - __clz(readers) + mask_rows();
      const int last_end = int(warp_most(end));
#pragma unroll 1
      for (int row = 0; row < last_end; row += 16) {
        T pixels[16];
        load(pixels, row, column);
        const u32 read = (~0U << min(max(top - row, 0), 16)) & ~(~0U << min(max(end - row, 0), 16));
        use(read & rows_where([&](int i) { return !(fabs(pixels[i]) <= level); }), row, column);
      }
    }
  }

  /// Adds the products of the pixels above `level` to the sums of `rows`, unless that would cost
  /// more than `budget`. The mask must be finite, so that zeros add nothing.
  bool add_above(Column& sums, Rows rows, T level, i64 budget) const {
    u32 count = 0;
    scan(rows, level, [&](u32 bits, int, int) { count += __popc(bits); });
    count = warp_sum(count);
    if (count == 0 || count * i64(120) > budget) {
      return count == 0;
    }
    scan(rows, level, [&](u32 bits, int first_row, int own_column) {
      each_bit(bits, [&](int bit, int owner) {
        const int row = first_row + bit;
        const int column = own_column - lane() + owner;
        T pixel[1];
        load(pixel, row, column);
        const int used = u32(column - lane()) < u32(mask_columns()) ? mask_rows() : 0;
        const T* weight = weight_at(row, column - lane());
#pragma unroll
        for (int y = 0; y < height; ++y, weight -= work.mask.row_stride) {
          sums[y] = u32(row - y) < u32(used) ? fma(pixel[0], __ldg(weight), sums[y]) : sums[y];
        }
      });
    });
    return true;
  }
};

}  // namespace skr::portable
