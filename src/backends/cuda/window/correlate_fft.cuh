// Overlap-save correlation by FFT.
//
// A real tile of 2H x W is folded into a complex one of H x W, with its lower half as the imaginary
// part. With a twist along the columns, a cyclic correlation of that is a negacyclic one of the
// real tile, whose outputs that don't wrap round are the ones wanted. So a real tile costs half a
// complex one, with no step to untangle its spectrum.
//
// A small tile takes one kernel, and never leaves shared memory: it is bound by arithmetic and by
// shared memory's bandwidth. A large one takes three, for its columns, its rows and its columns
// again, each bound by global memory. The mask's spectrum is made by the same code.
//
// The kernels take a census of each tile as it passes. Launched again with `retakes`, they skip the
// tiles that don't need a second transform.
#pragma once

#include "backends/cuda/window/correlate.cuh"
#include "backends/cuda/window/fft.cuh"
#include "backends/cuda/window/fft_census.cuh"
#include "plan/portable/verdict.hpp"

namespace skr::portable {

/// Tiling has: T, the Stages Down and Across, threads, lines (the columns or rows for each block
/// when there are three kernels) and is_retake, which costs registers.
template <class Tiling>
struct FftCorrelation : Tiling {
  using T = typename Tiling::T;
  using Down = typename Tiling::Down;
  using Across = typename Tiling::Across;
  using Tiling::lines, Tiling::threads;

  static constexpr int height = Down::length;
  static constexpr int width = Across::length;

  struct Arguments : TransformArguments<T> {
    Corner corner(i32 tile) const {
      return this->work.corner(i32(this->first_tile) + tile, int(this->rows), int(this->columns));
    }
    Retake<T> retake(i32 tile) const {
      return Tiling::is_retake ? this->retakes[tile] : Retake<T>{};
    }
    bool skips(i32 tile) const {
      return this->retakes != nullptr && this->retakes[tile].kind == Retake<T>::None;
    }
    Census* own_census() const {
      return this->censuses + (i64(blockIdx.x) * threads + threadIdx.x) / 32;
    }
  };

  static Complex<T>* shared() {
    extern __shared__ __align__(16) u8 memory[];
    return reinterpret_cast<Complex<T>*>(memory);
  }

  /// The launch that starts on the spectrum has one block more, for this. True in that block.
  static bool surveys(const Arguments& arguments) {
    if (Tiling::is_retake || arguments.makes_spectrum == 0) {
      return false;
    }
    if (blockIdx.x + 1 == gridDim.x) {
      reinterpret_cast<Surveyor<T>*>(shared())->survey(arguments.work.image, *arguments.mask);
      return true;
    }
    if (blockIdx.x == 0 && threadIdx.x == 0) {
      arguments.mask->spectrum_peak = 0;
      arguments.counts[0] = arguments.counts[1] = 0;
    }
    return false;
  }

  template <class Fly, class Use>
  static void each_value(Fly& fly, const Use& use) {
#pragma unroll
    for (int k = 0; k < fly.radix; ++k) {
      use(fly.v[k].re);
      use(fly.v[k].im);
    }
  }

  /// Transforms `count` columns of tile `number`, whose first output is at `corner`.
  template <int count, class Shared, class Write>
  static void columns_forward(const Arguments& arguments, i32 number, Corner corner, Shared tile,
                              const Write& write) {
    static_assert(threads % count == 0, "a thread keeps to one column");
    __shared__ RowTable<2 * height> table;
    const Correlation<T>& work = arguments.work;
    const i64 y = corner.y - work.top;
    const i64 x = corner.x - work.left;
    const bool inside =
        y >= 0 && y + 2 * height <= work.image.rows && x >= 0 && x + count <= work.image.columns;
    if (!inside) {
      table.build(work, y);
    }
    const T* column = padded_column(work, corner.item, x + threadIdx.x % count);
    const bool mask_is_whole =
        arguments.makes_spectrum == 0 && arguments.mask->census.fractions == 0;

    InputTally<T> tally;
    const auto read = [&](auto& fly) {
      if (inside) {
        const T* from = column + (y + fly.position(0)) * work.image.row_stride;
        const i64 step = fly.stride * work.image.row_stride;
#pragma unroll
        for (int k = 0; k < 2 * fly.radix; ++k, from += step) {
          (k < fly.radix ? fly.v[k].re : fly.v[k - fly.radix].im) = __ldg(from);
        }
      } else {
#pragma unroll
        for (int k = 0; k < fly.radix; ++k) {
          fly.v[k] = {table.template read<true>(column, fly.position(k), work.fill),
                      table.template read<true>(column, fly.position(k) + height, work.fill)};
        }
      }
      if (const Retake<T> retake = arguments.retake(number); retake.kind == Retake<T>::Faint) {
        each_value(fly, [&](T& x) { x = retake.faint_part(x); });
      } else if (retake.kind == Retake<T>::LowDigits) {
        each_value(fly, [&](T& x) { x = retake.low_digits(x); });
      }
      // After the tally, this branch would keep the inputs in registers to the end.
      if (mask_is_whole) {
        each_value(fly, [&](T x) { tally.add_kind(x); });
      }
      each_value(fly, [&](T x) { tally.add(x); });
    };
    Transform<T, Down, count, threads, false>::forward(read, tile, write);
    tally.report(arguments.own_census());
  }

  /// Transforms `count` rows, multiplies by `spectrum` and transforms back; or else fills it.
  template <int count, bool along, class Read, class Shared, class Write>
  static void rows_both_ways(const Arguments& arguments, Complex<T>* spectrum, const Read& read,
                             Shared tile, const Write& write) {
    using Rows = Transform<T, Across, count, threads, along>;
    OutputTally<T> peak;
    Rows::forward(read, tile, [&](auto& fly) {
      Complex<T>* own = spectrum + fly.number;
      const int step = count * width / fly.radix;
      if (arguments.makes_spectrum != 0) {
        // The conjugate makes it a correlation.
        constexpr T scale = T(1) / (height * width);
#pragma unroll
        for (int k = 0; k < fly.radix; ++k) {
          own[k * step] = {fly.v[k].re * scale, -fly.v[k].im * scale};
        }
        each_value(fly, [&](T x) { peak.add(x); });
        return;
      }
#pragma unroll
      for (int k = 0; k < fly.radix; ++k) {
        fly.v[k] = fused_product(fly.v[k], read_once(own + k * step));
      }
      fly.backward();
      tile.writer()(fly);
    });
    if (arguments.makes_spectrum == 0) {
      __syncthreads();
      Rows::template backward<Across::count - 2>(tile.reader(), tile, write);
    } else if (const u32 most = warp_most(same_bits<u32>(peak.most)); lane() == 0) {
      atomicMax(&arguments.mask->spectrum_peak, most);
    }
  }

  /// Through L2 alone, so that L1 keeps the twiddles.
  static Complex<T> read_once(const Complex<T>* from) {
    const auto pair = __ldcg(as_vector(from));
    return {pair.x, pair.y};
  }

  /// Transforms `count` columns back, and stores the first `wanted` of them at `corner`.
  template <int count, class Read, class Shared>
  static void columns_backward(const Arguments& arguments, i32 number, Corner corner, int wanted,
                               const Read& read, Shared tile) {
    const Correlation<T>& work = arguments.work;
    const int rows = at_most(work.output.rows - corner.y, int(arguments.rows));
    OutputTally<T> tally;
    Transform<T, Down, count, threads, false>::backward(read, tile, [&](auto& fly) {
      const int left = fly.line < wanted ? rows - fly.position(0) : 0;
      const auto each_kept = [&](const auto& use) {
        T* to = work.output_at(corner) + fly.position(0) * work.output.row_stride + fly.line;
        const i64 step = fly.stride * work.output.row_stride;
#pragma unroll
        for (int k = 0; k < 2 * fly.radix; ++k, to += step) {
          if (k * fly.stride < left) {
            use(k < fly.radix ? fly.v[k].re : fly.v[k - fly.radix].im, *to);
          }
        }
      };
      each_value(fly, [&](T x) { tally.add(x); });
      if (const Retake<T> retake = arguments.retake(number); retake.kind == Retake<T>::LowDigits) {
        each_kept([&](T& x, T first) { x = retake.corrected(first, x); });
      }
      each_kept([&](T x, T& output) {
        tally.add_kept(x);
        output = x + T(0);  // a tile of zeros can come back with minus signs
      });
    });
    tally.report(arguments.own_census());
  }

  static int columns_wanted(const Arguments& arguments, Corner corner) {
    return at_most(arguments.work.output.columns - corner.x, int(arguments.columns));
  }

  static void whole(const Arguments& arguments) {
    if (surveys(arguments) || arguments.skips(blockIdx.x)) {
      return;
    }
    const Lines<T, 1, width + 1> columns{shared()};
    const Lines<T, width + 1, 1> rows{shared()};
    const Corner corner = arguments.corner(blockIdx.x);
    columns_forward<width>(arguments, blockIdx.x, corner, columns, columns.writer());
    __syncthreads();
    rows_both_ways<height, false>(arguments, arguments.spectrum, rows.reader(), rows,
                                  rows.writer());
    if (arguments.makes_spectrum == 0) {
      __syncthreads();
      columns_backward<width>(arguments, blockIdx.x, corner, columns_wanted(arguments, corner),
                              columns.reader(), columns);
    }
  }

  /// A block's columns, in the first or the last of three kernels.
  struct Strip {
    explicit Strip(const Arguments& arguments) {
      const i32 first = blockIdx.x % (width / lines) * lines;
      corner = arguments.corner(number);
      wanted = columns_wanted(arguments, corner) - first;
      corner.x += first;
      between.first = arguments.between + i64(number) * (height * width) + first;
    }

    i32 number = blockIdx.x / (width / lines);
    Corner corner;
    int wanted;
    Lines<T, 1, width> between;
    Lines<T, 1, lines> tile{shared()};
  };

  static void first_of_three(const Arguments& arguments) {
    const Strip strip(arguments);
    if (!surveys(arguments) && !arguments.skips(strip.number)) {
      columns_forward<lines>(arguments, strip.number, strip.corner, strip.tile,
                             strip.between.writer());
    }
  }

  static void second_of_three(const Arguments& arguments) {
    const Lines<T, width, 1> between{arguments.between + i64(blockIdx.x) * (lines * width)};
    Complex<T>* spectrum = arguments.spectrum + blockIdx.x % (height / lines) * (lines * width);
    if (!arguments.skips(blockIdx.x / (height / lines))) {
      rows_both_ways<lines, true>(arguments, spectrum, between.reader(),
                                  Lines<T, width + 1, 1>{shared()}, between.writer());
    }
  }

  /// Columns that aren't stored are still transformed: a peak among them raises the others' error.
  static void third_of_three(const Arguments& arguments) {
    const Strip strip(arguments);
    if (!arguments.skips(strip.number)) {
      columns_backward<lines>(arguments, strip.number, strip.corner, strip.wanted,
                              strip.between.reader(), strip.tile);
    }
  }
};

}  // namespace skr::portable
