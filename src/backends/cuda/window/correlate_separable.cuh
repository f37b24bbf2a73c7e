// Both passes of a separable correlation in one kernel, bound by memory up to about 31 taps.
//
// A block makes 32 rows of output. First each thread takes a column of the image straight from
// global memory, and keeps its 32 sums in registers. Those go through shared memory to a second
// pass in which a warp's lanes take the 32 rows, and each keeps a run of sums along its own. One
// more trip through shared memory makes the stores coalesced.
#pragma once

#include "backends/cuda/window/correlate.cuh"
#include "backends/cuda/window/window_formulas.cuh"

namespace skr::portable {

/// As skr::SumForm, where a wide mean is one whose Sum isn't T.
enum class Form { products, steps, mean };

/// Tiling has: T, Sum, form, column_taps (0 for no first pass), row_taps, channels, threads, run
/// (the columns of output for each warp), masks_in_parameter, may_fill, and the formulas Before and
/// After.
template <class Tiling>
struct SeparableCorrelation : Tiling {
  using T = typename Tiling::T;
  using Sum = typename Tiling::Sum;
  using Before = typename Tiling::Before;
  using After = typename Tiling::After;
  using Tiling::channels, Tiling::column_taps, Tiling::form, Tiling::masks_in_parameter,
      Tiling::may_fill, Tiling::row_taps, Tiling::run, Tiling::threads;

  static constexpr int rows = 32;
  static constexpr int columns = threads / 32 * run;
  static constexpr int pitch = threads + 1;
  static constexpr int rows_read = rows + (column_taps > 0 ? column_taps - 1 : 0);

  struct Arguments {
    Correlation<T> work;
    FormulaArguments<Before> before;
    FormulaArguments<After> after;
    Planes<T> row_mask;
    f64 divisor;
    T weights[column_taps + row_taps];
  };

  /// In three additions for each sum, and no subtraction. The windows of a group of outputs share
  /// an element, so each is a part up to that, summed backwards, and a part after it.
  template <int taps, int count, class Read>
  static void add_equally(Sum (&sums)[count], const Read& read) {
    constexpr int group = taps < 1 ? 1 : taps < count ? taps : count;
    Sum after = 0;
#pragma unroll
    for (int at = 0; at < count + taps - 1; ++at) {
      const Sum value = read(at);
      const int first = taps < count ? at / group * group : 0;
      const int last = first + group < count ? first + group - 1 : count - 1;
      if (first < count && at < first + taps) {
        sums[at < last ? at : last] += value;
#pragma unroll
        for (int i = group - 2; i >= 0; --i) {
          if (at == first + taps - 1 && first + i < last) {
            sums[first + i] += sums[first + i + 1];
          }
        }
      }
      if (const int ending = at - taps + 1; ending > 0 && ending % group != 0) {
        after = ending % group == 1 ? value : after + value;
        sums[ending] += after;
      }
    }
  }

  /// Each value is read once, and added to every sum that it belongs to.
  template <int taps, int count, class Read>
  static void slide(Sum (&sums)[count], const T* weights, const Read& read) {
    if constexpr (form == Form::mean) {
      add_equally<taps>(sums, [&](int at) { return Sum(read(at)) * Sum(weights[0]); });
      return;
    }
    // A step is read with the element that it leads to.
    constexpr int first = form == Form::steps ? 1 : 0;
    Sum previous = 0;
#pragma unroll
    for (int at = 0; at < count + taps - 1; ++at) {
      const Sum element = read(at);
      const Sum value = form == Form::steps ? element - previous : element;
      previous = element;
#pragma unroll
      for (int i = first; i < taps; ++i) {
        if (at - i >= 0 && at - i < count) {
          const Sum weight = weights[i - first];
          sums[at - i] = multiply_add(value, weight, sums[at - i]);
          if (form == Form::steps && i == taps / 2) {
            sums[at - i] += element;
          }
        }
      }
    }
  }

  /// The first pass, down the thread's column of the image. It calls `read` on each row in turn.
  template <class Read>
  static void sum_down(Sum (&down)[rows], const T* weights, const Read& read) {
    if constexpr (column_taps > 0) {
      slide<column_taps>(down, weights, read);
    } else {
#pragma unroll
      for (int y = 0; y < rows; ++y) {
        down[y] = read(y);
      }
    }
  }

  /// The second pass, along a run of a row. Each of the channels in it has its own sums.
  template <int first = 0>
  static void sum_across(Sum (&across)[run], const T* weights, const Sum* row) {
    constexpr int count = (run - first + channels - 1) / channels;
    Sum sums[count] = {};
    slide<row_taps>(sums, weights, [&](int i) { return row[first + i * channels]; });
#pragma unroll
    for (int i = 0; i < count; ++i) {
      across[first + i * channels] = sums[i];
    }
    if constexpr (first + 1 < channels) {
      sum_across<first + 1>(across, weights, row);
    }
  }

  static void load_down(Sum (&down)[rows], const T* weights, const Correlation<T>& work,
                        Corner origin) {
    __shared__ RowTable<rows_read> table;
    table.build(work, origin.y);
    const T* column = padded_column<channels>(work, origin.item, origin.x);
    sum_down(down, weights,
             [&](int y) { return table.template read<may_fill>(column, y, work.fill); });
  }

  static void produce_down(Sum (&down)[rows], const T* weights, const Arguments& arguments,
                           Corner origin) {
    using Index = typename Before::Index;
    constexpr int rounds = (rows_read + Before::batch) / (Before::batch + 1);
    constexpr int batch = (rows_read + rounds - 1) / rounds;
    __shared__ Index folded[rounds * batch];
    const Correlation<T>& work = arguments.work;
#pragma unroll 1
    for (int i = threadIdx.x; i < rounds * batch; i += threads) {
      folded[i] = Index(fold(origin.y + min(i, rows_read - 1), work.image.rows, work.boundary));
    }
    __syncthreads();
    const auto produce = [](Formula<Before> formula, int first, Index column, T fill) {
      Several<Index, batch> ys;
      Several<Index, batch> xs;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        ys.at[i] = folded[first + i];
        xs.at[i] = column;
      }
      return formula.template produce<may_fill>(ys, xs, fill);
    };
    const Formula<Before> formula(arguments.before, origin.item);
    const auto column =
        Index(fold_interleaved(origin.x, work.image.columns, work.boundary, channels));
    Several<T, batch> values;
    sum_down(down, weights, [&](int y) {
      if (y % batch == 0) {
        values = call<Before>(produce, formula, y, column, work.fill);
      }
      return values.at[y % batch];
    });
  }

  static void compute(const Arguments& arguments) {
    extern __shared__ __align__(16) u8 memory[];
    Sum* tile = reinterpret_cast<Sum*>(memory);
    __shared__ T loaded[masks_in_parameter ? 1 : column_taps + row_taps];
    const Correlation<T>& work = arguments.work;
    const Corner corner = work.corner(blockIdx.x, rows, columns);
    const int x = threadIdx.x;

    for (int i = x; !masks_in_parameter && i < column_taps + row_taps; i += threads) {
      const Planes<T>& row_mask = arguments.row_mask;
      loaded[i] = i < column_taps ? work.mask.data[i * work.mask.row_stride]
                                  : row_mask.data[(i - column_taps) * row_mask.column_stride];
    }
    const T* weights = masks_in_parameter ? arguments.weights : loaded;
    const Corner origin{corner.item, corner.y - work.top, corner.x - work.left + x};
    Sum down[rows] = {};
    if constexpr (is_present<Before>) {
      produce_down(down, weights, arguments, origin);
    } else {
      load_down(down, weights, work, origin);
    }
#pragma unroll
    for (int y = 0; y < rows; ++y) {
      tile[y * pitch + x] = down[y];
    }
    __syncthreads();

    Sum* own = tile + x % 32 * pitch + x / 32 * run;
    Sum across[run];
    sum_across(across, weights + column_taps, own);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < run; ++i) {
      own[i] = across[i];
    }
    __syncthreads();

    if (x >= at_most(work.output.columns - corner.x, columns)) {
      return;
    }
    const int count = at_most(work.output.rows - corner.y, rows);
    const auto output = [&](int y) {
      const Sum sum = tile[y * pitch + x];
      return T(form == Form::mean ? sum / Sum(arguments.divisor) : sum);
    };
    if constexpr (is_present<After>) {
      consume_column<rows>(arguments.after, corner.item, corner.y, corner.x + x, count, output);
    } else {
      T* to = work.output_at(corner) + x;
#pragma unroll
      for (int y = 0; y < rows; ++y, to += work.output.row_stride) {
        if (y < count) {
          *to = output(y);
        }
      }
    }
  }
};

}  // namespace skr::portable
