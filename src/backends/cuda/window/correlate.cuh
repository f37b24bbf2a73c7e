// What the correlation kernels share: their operands, their tiles, and reading across a boundary.
#pragma once

#include "backends/cuda/jit/divisor.cuh"
#include "plan/portable/boundary.hpp"

namespace skr::portable {

template <class T>
struct Planes {
  T* data;
  i64 rows;
  i64 columns;
  i64 batch_stride;
  i64 row_stride;
  i64 column_stride;
};

/// The first output of a tile.
struct Corner {
  i64 item;
  i64 y;
  i64 x;
};

/// As skr::CorrelationPlan, with the output cut into tiles.
template <class T>
struct Correlation {
  Planes<T> image;
  Planes<T> mask;
  Planes<T> output;
  i64 top;
  i64 left;
  Boundary boundary;
  T fill;
  Divisor tiles_across;
  Divisor tiles_down;

  Corner corner(i32 tile, int rows, int columns) const {
    const i32 band = tiles_across.quotient(tile);
    const i32 item = tiles_down.quotient(band);
    return {item, i64(band - item * i32(tiles_down.value)) * rows,
            i64(tile - band * i32(tiles_across.value)) * columns};
  }

  T* output_at(Corner at) const {
    return output.data + at.item * output.batch_stride + at.y * output.row_stride + at.x;
  }
};

/// `left`, but no more than `most`.
inline int at_most(i64 left, int most) { return left < most ? int(left) : most; }

template <class T>
inline T multiply_add(T a, T b, T c) {
  if constexpr (is_real<T>) {
    return fma(a, b, c);
  } else {
    return a * b + c;
  }
}

/// Where consecutive rows of the padded image lie. It belongs in shared memory.
template <int rows>
struct alignas(16) RowTable {
  /// No offset has this high word, which is quicker to test than all of it.
  static constexpr i32 filled = -0x7fffffff;

  i64 offsets[rows];

  /// All threads call it.
  template <class T>
  void build(const Correlation<T>& work, i64 first) {
#pragma unroll 1
    for (int i = threadIdx.x; i < rows; i += blockDim.x) {
      const i64 row = fold(first + i, work.image.rows, work.boundary);
      offsets[i] = row < 0 ? i64(filled) << 32 : row * work.image.row_stride;
    }
    __syncthreads();
  }

  /// `column` is its first element in the image, or null if it is all fill.
  template <bool may_fill, class T>
  T read(const T* column, int row, T fill) const {
    const i64 offset = offsets[row];
    return may_fill && (column == nullptr || i32(offset >> 32) == filled) ? fill
                                                                          : __ldg(column + offset);
  }
};

template <class T>
inline const T* padded_column(const Correlation<T>& work, i64 item, i64 x) {
  const i64 column = fold(x, work.image.columns, work.boundary);
  const T* first = work.image.data + item * work.image.batch_stride;
  return column < 0 ? nullptr : first + column * work.image.column_stride;
}

}  // namespace skr::portable
