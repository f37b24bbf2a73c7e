// What the correlation kernels share: their sums, and reading across a boundary.
#pragma once

#include "backends/cuda/window/window_arguments.cuh"

namespace skr::portable {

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

template <int channels = 1, class T>
inline const T* padded_column(const Correlation<T>& work, i64 item, i64 x) {
  const i64 column = fold_interleaved(x, work.image.columns, work.boundary, channels);
  const T* first = work.image.data + item * work.image.batch_stride;
  return column < 0 ? nullptr : first + column * work.image.column_stride;
}

}  // namespace skr::portable
