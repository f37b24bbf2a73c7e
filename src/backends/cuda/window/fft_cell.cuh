// Direct sums for a few outputs of a correlation: one at a time, or from the pixels that are
// marked.
//
// A warp takes a cell of 16 x 32 outputs, with a column in each lane, and reads the image through
// the first-level cache.
#pragma once

#include "backends/cuda/window/fft_columns.cuh"

namespace skr::portable {

/// Rows and columns of pixels count from the first that the cell reads. The whole warp calls each
/// function.
template <class T>
struct Cell : Column<T> {
  using Base = Column<T>;
  using Base::corner, Base::height, Base::mask_columns, Base::mask_rows, Base::weight_at,
      Base::work;
  using typename Base::Sums;

  /// The tile's marks, from the lane's own column, and the cell's first row among them.
  const u32* marks;
  int tile_width;
  int first_row;

  /// The costs here are in instructions.
  i64 cost_of_output() const {
    return (mask_rows() + 15) / 16 * ((mask_columns() + 31) / 32) * 200;
  }
  static constexpr i64 cost_of_pixel = 120;

  /// The warp shares each output's window.
  void store_each(Rows rows) const {
    each_bit(rows, [&](int y, int x) {
      T sum = 0;
#pragma unroll 1
      for (int row = 0; row < mask_rows(); row += 16) {
#pragma unroll 1
        for (int column = lane(); column < mask_columns(); column += 32) {
          T pixels[16];
          this->load(pixels, y + row, x + column - lane(), mask_rows() - row);
          const T* weight = weight_at(row, column);
#pragma unroll
          for (int i = 0; i < 16; ++i, weight += work.mask.row_stride) {
            sum = i < mask_rows() - row ? fma(pixels[i], __ldg(weight), sum) : sum;
          }
        }
      }
      sum = warp_sum(sum);
      if (lane() == x) {
        work.output_at(corner)[y * work.output.row_stride] = sum;
      }
    });
  }

  /// How many marked pixels `add_marked` would take.
  u32 count_marked(Rows rows) const {
    u32 count = 0;
    scan(rows, [&](u32 bits, int, int) { count += __popc(bits); });
    return warp_sum(count);
  }

  /// Adds the products of the marked pixels to the sums of `rows`.
  void add_marked(Sums& sums, Rows rows) const {
    scan(rows, [&](u32 bits, int top, int left) {
      each_bit(bits, [&](int bit, int owner) {
        const int row = top + bit;
        const int column = left + owner - lane();
        T pixel[1];
        this->load(pixel, row, column, 1);
        const int used = u32(column) < u32(mask_columns()) ? mask_rows() : 0;
        const T* weight = weight_at(row, column);
#pragma unroll
        for (int y = 0; y < height; ++y, weight -= work.mask.row_stride) {
          sums[y] = u32(row - y) < u32(used) ? fma(pixel[0], __ldg(weight), sums[y]) : sums[y];
        }
      });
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

  /// Finds the marks in the windows of `rows`, and maybe some outside them. Calls `use(bits, top,
  /// left)` with those among 32 rows of one column for each lane.
  template <class Use>
  void scan(Rows rows, const Use& use) const {
    Rows leftwards = rows;
    Rows rightwards = rows;
#pragma unroll
    for (int gap = 1; gap < 32; gap *= 2) {
      leftwards |= __shfl_up_sync(~0U, leftwards, gap);
      rightwards |= __shfl_down_sync(~0U, rightwards, gap);
    }
    const auto bits_below = [](int end) { return u32(~(~u64(0) << min(max(end, 0), 32))); };
#pragma unroll 1
    for (int left = 0; left < 31 + mask_columns(); left += 32) {
      const int leftmost = max(left + lane() - mask_columns() + 1, 0);
      const Rows readers = __shfl_sync(~0U, leftwards, min(left + lane(), 31)) &
                           __shfl_sync(~0U, rightwards, min(leftmost, 31)) &
                           (leftmost < 32 ? ~0U : 0);
      const int begin = __ffs(readers) - 1;
      const int end = readers == 0 ? -32 : 31 - __clz(readers) + mask_rows();
      const u32* word = marks + first_row / 32 * tile_width + left;
#pragma unroll 1
      for (int top = -(first_row % 32); top < height - 1 + mask_rows(); top += 32) {
        const u32 read = bits_below(end - top) & ~bits_below(begin - top);
        use(read == 0 ? 0 : read & __ldg(word), top, left);
        word += tile_width;
      }
    }
  }
};

}  // namespace skr::portable
