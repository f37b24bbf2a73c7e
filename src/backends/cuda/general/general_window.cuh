// The general kernel's correlations. A thread forms one sum, in the order that the tuned kernel
// gives that output. A producer is computed again for each tap.
#pragma once

#include "backends/cuda/general/interpreter.cuh"
#include "backends/cuda/window/correlate.cuh"

namespace skr::portable {

template <class Tables>
struct GeneralCorrelation {
  static constexpr int threads = 256;

  static bool has_section(const GeneralFrame& frame, int which) {
    return frame.sections[which].end > frame.sections[which].first;
  }

  /// An element of the padded image.
  static __noinline__ u64 pixel(const GeneralFrame& frame, i64 item, i64 y, i64 x) {
    const Correlation<u64>& work = frame.correlation.work;
    const Planes<u64>& image = work.image;
    y = fold(y - work.top, image.rows, work.boundary);
    x = fold_interleaved(x - work.left, image.columns, work.boundary, frame.correlation.channels);
    if ((y | x) < 0) {
      return work.fill;
    }
    if (has_section(frame, 0)) {
      return interpret<Tables>(frame, 0, (item * image.rows + y) * image.columns + x, nullptr);
    }
    return load_bits(u64(image.data), item * image.batch_stride + y * image.row_stride + x,
                     log_bytes(frame));
  }

  static int log_bytes(const GeneralFrame& frame) {
    return frame.correlation.wide == Format::as_f32 ? 2 : 3;
  }

  /// Some rows of a column of the padded image. Away from the edges they are plain loads.
  template <class T>
  struct Column {
    __forceinline__ Column(const GeneralFrame& given, Corner top, i64 rows)
        : frame(given), at(top) {
      const Correlation<u64>& work = frame.correlation.work;
      const Planes<u64>& image = work.image;
      const i64 y = at.y - work.top;
      const i64 x = at.x - work.left;
      stride = image.row_stride;
      if (!has_section(frame, 0) && y >= 0 && y + rows <= image.rows &&
          u64(x) < u64(image.columns)) {
        first =
            reinterpret_cast<const T*>(image.data) + at.item * image.batch_stride + y * stride + x;
      }
    }
    __forceinline__ T operator[](i64 i) const {
      return first != nullptr ? first[i * stride]
                              : from_bits<T>(pixel(frame, at.item, at.y + i, at.x));
    }

    const GeneralFrame& frame;
    Corner at;
    i64 stride;
    const T* first = nullptr;
  };

  template <class T>
  static const T* weights_of(const GeneralFrame& frame, const Planes<u64>& mask, i64 skipped) {
    return mask.data != nullptr
               ? reinterpret_cast<const T*>(mask.data)
               : reinterpret_cast<const T*>(frame.words + frame.correlation.weights) + skipped;
  }

  /// As in correlate_direct.cuh.
  template <class T>
  static T direct_sum(const GeneralFrame& frame, Corner at) {
    const GeneralWindow& window = frame.correlation;
    const Planes<u64>& mask = window.work.mask;
    const T* weights = weights_of<T>(frame, mask, 0);
    T sum = 0;
#pragma unroll 1
    for (i64 down = 0; down < mask.rows; down += window.patch_rows) {
#pragma unroll 1
      for (i64 j = 0; j < mask.columns; ++j) {
        const i64 rows = min(window.patch_rows, mask.rows - down);
        const Column<T> column(frame, {at.item, at.y + down, at.x + j}, rows);
#pragma unroll 1
        for (i64 i = 0; i < rows; ++i) {
          sum = multiply_add(column[i],
                             weights[(down + i) * mask.row_stride + j * mask.column_stride], sum);
        }
      }
    }
    return sum;
  }

  /// One of the `count` sums that correlate_separable.cuh slides a mask over: that numbered `own`.
  template <class Sum, class T, class Line>
  static __forceinline__ Sum slide(GeneralWindow::Form form, const T* weights, i64 step, int taps,
                                   int own, int count, Line line) {
    Sum sum = 0;
    if (form < GeneralWindow::mean) {
      const int first = form == GeneralWindow::steps ? 1 : 0;
      Sum previous = 0;
#pragma unroll 1
      for (int i = 0; i < taps; ++i) {
        const Sum element = line[i];
        if (i >= first) {
          sum = multiply_add(first == 1 ? element - previous : element,
                             Sum(weights[(i - first) * step]), sum);
          sum = first == 1 && i == taps / 2 ? sum + element : sum;
        }
        previous = element;
      }
      return sum;
    }
    const int group = min(taps, count);
    const int first = -(own % group);
    const int last = min(first + group, count - own) - 1;
    const int shared = first + taps - last;
    Sum after = 0;
    // Forwards from the group's last output, then backwards to this one, then what lies after.
#pragma unroll 1
    for (int turn = 0; turn < taps; ++turn) {
      const bool goes_back = turn >= shared && turn < shared + last;
      const int at = turn < shared ? last + turn : goes_back ? last - 1 - (turn - shared) : turn;
      const Sum value = Sum(line[at]) * Sum(weights[0]);
      if (turn < shared + last) {
        sum = goes_back ? (Sum(0) + value) + sum : sum + value;
      } else {
        after = turn == shared + last ? value : after + value;
      }
    }
    return first == 0 ? sum : sum + after;
  }

  /// One channel of a row in shared memory.
  template <class Sum>
  struct Channel {
    Sum operator[](int i) const { return first[i * step]; }

    const Sum* first;
    int step;
  };

  static int halo_of(const GeneralWindow& window) {
    return int((window.row_mask.columns - 1) * window.channels);
  }

  /// A block has part of one row. Only threads with an output get a value that means anything.
  template <class T, class Sum>
  static T separable_sum(const GeneralFrame& frame, Corner at, bool has_output, u64* memory) {
    const GeneralWindow& window = frame.correlation;
    const Planes<u64>& mask = window.work.mask;
    Sum* row = reinterpret_cast<Sum*>(memory) + threadIdx.x;
    const Column<T> column(frame, at, max(window.column_taps, i64(1)));
    if (at.x < window.work.output.columns + halo_of(window)) {
      *row = window.column_taps == 0
                 ? Sum(column[0])
                 : slide<Sum>(window.form, weights_of<T>(frame, mask, 0), mask.row_stride,
                              int(window.column_taps), int(at.y % 32), 32, column);
    }
    __syncthreads();
    if (!has_output) {
      return 0;
    }
    const int channels = int(window.channels);
    const int own = int(at.x % window.run);
    const int count = (int(window.run) - own % channels + channels - 1) / channels;
    const Sum sum =
        slide<Sum>(window.form, weights_of<T>(frame, window.row_mask, window.column_taps),
                   window.row_mask.column_stride, int(window.row_mask.columns), own / channels,
                   count, Channel<Sum>{row, channels});
    return T(window.form >= GeneralWindow::mean ? sum / Sum(window.divisor) : sum);
  }

  static __noinline__ void run(const GeneralFrame& frame) {
    __shared__ u64 row[threads];
    const GeneralWindow& window = frame.correlation;
    const Planes<u64>& output = window.work.output;
    const bool is_direct = window.form == GeneralWindow::direct;
    const int columns = is_direct ? int(blockDim.x) : int(blockDim.x) - halo_of(window);
    Corner at = window.work.corner(blockIdx.x, 1, columns);
    at.x += threadIdx.x;
    const bool has_output = threadIdx.x < columns && at.x < output.columns;
    const auto sum = [&](auto zero) {
      using T = decltype(zero);
      return to_bits(!is_direct   ? separable_sum<T, T>(frame, at, has_output, row)
                     : has_output ? direct_sum<T>(frame, at)
                                  : zero);
    };
    const Bits bits = window.form == GeneralWindow::wide_mean && window.wide == Format::as_f32
                          ? to_bits(separable_sum<f32, f64>(frame, at, has_output, row))
                      : window.wide == Format::as_f32 ? sum(f32())
                      : window.wide == Format::as_f64 ? sum(f64())
                                                      : sum(u64());
    if (has_output && has_section(frame, 1)) {
      interpret<Tables>(frame, 1, (at.item * output.rows + at.y) * output.columns + at.x, &bits);
    } else if (has_output) {
      store_bits(u64(output.data), at.item * output.batch_stride + at.y * output.row_stride + at.x,
                 log_bytes(frame), bits);
    }
  }
};

}  // namespace skr::portable
