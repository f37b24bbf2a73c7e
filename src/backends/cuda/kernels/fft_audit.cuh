// Finishes the tiles that the transforms left unsettled, as plan/portable/verdict.hpp describes.
// Each warp takes cells in turn, clears what outputs it can, and sums the rest the cheapest way.
#pragma once

#include "backends/cuda/kernels/fft_cell.cuh"
#include "plan/portable/verdict.hpp"

namespace skr::portable {

template <class T>
struct Audit : Cell<T> {
  using Base = Cell<T>;
  using Base::height, Base::rows_where;
  using typename Base::Column, typename Base::Rows;
  static constexpr int witness_span = height + Witness<T>::length - 1;

  struct Arguments {
    Correlation<T> work;
    i64 rows;  ///< of output from each tile
    i64 columns;
    Divisor cells_across;
    Divisor cells;  ///< in a tile
    const MaskSurvey<T>* mask;
    const Suspect<T>* queue;
    const u32* queued;
  };

  const MaskSurvey<T>& mask;
  Verdict<T> verdict;

  static void run(const Arguments& arguments) {
    const Correlation<T>& work = arguments.work;
    const i64 warps = i64(gridDim.x) * blockDim.x / 32;
    const i64 count = *arguments.queued * arguments.cells.value;
#pragma unroll 1
    for (i64 n = (blockIdx.x * blockDim.x + threadIdx.x) / 32; n < count; n += warps) {
      const i64 place = arguments.cells.quotient(n);
      const Suspect<T> suspect = arguments.queue[place];
      const i32 cell = i32(n - place * arguments.cells.value);
      const i32 band = arguments.cells_across.quotient(cell);
      const int y = band * height;
      const int x = (cell - band * i32(arguments.cells_across.value)) * 32;
      const Corner tile = work.corner(suspect.tile, int(arguments.rows), int(arguments.columns));
      const int rows = at_most(work.output.rows - tile.y, int(arguments.rows)) - y;
      const int columns = at_most(work.output.columns - tile.x, int(arguments.columns)) - x;
      if (rows > 0 && columns > 0) {
        const Audit audit{
            {work, {tile.item, tile.y + y, tile.x + x}}, *arguments.mask, suspect.verdict};
        audit.finish(lane() < columns ? ~(~0U << min(rows, height)) : 0);
      }
    }
  }

  /// `rows` are the outputs that exist.
  void finish(Rows rows) const {
    Column sums = {};
    bool is_trusted = verdict.is_trusted;
    if (is_trusted) {
      this->each_output(rows, [&](int y, T output) { sums[y] = output; });
    }
    if (verdict.snap >= 0) {
#pragma unroll
      for (T& sum : sums) {
        sum = fabs(sum - rint(sum)) <= verdict.snap ? rint(sum) + T(0) : sum;
      }
    }
    if (verdict.retake.kind == Retake<T>::Faint) {
      is_trusted = this->add_above(sums, rows, verdict.retake.level, this->cost_of_all());
    }
    if (verdict.snap >= 0 || verdict.retake.kind == Retake<T>::Faint) {
      this->store(sums, rows);
    }
    const Rows doubts = is_trusted ? doubts_among(rows, sums) : rows;
    if (const u32 count = warp_sum(u32(__popc(doubts))); count > 0) {
      mend(doubts, count);
    }
  }

  /// The outputs that may miss the bound, or be whole numbers that aren't exact.
  Rows doubts_among(Rows rows, const Column& outputs) const {
    const Rows wholes = verdict.whole_threshold > verdict.threshold ? ~with_fractions() : 0;
    const auto needed = [&](int y) {
      return (wholes >> y & 1) != 0 ? verdict.whole_threshold : verdict.threshold;
    };
    Rows doubts = rows & rows_where([&](int y) { return fabs(outputs[y]) < needed(y); });
    Rows worth_trying = doubts;
    Column witnessed = {};
#pragma unroll 1
    for (int n = 0; __any_sync(~0U, worth_trying != 0) && n < mask.witness_count; ++n) {
      const Witness<T>& witness = mask.witnesses[n];
      T pixels[witness_span];
      this->load(pixels, witness.row, witness.column + lane());
#pragma unroll
      for (int i = 0; i < Witness<T>::length; ++i) {
        const T weight = witness.weights[i];
#pragma unroll
        for (int y = 0; y < height; ++y) {
          witnessed[y] = fma(fabs(pixels[y + i]), weight, witnessed[y]);
        }
      }
      doubts &= ~rows_where([&](int y) { return witnessed[y] >= needed(y); });
      const T promising = mask.promising_after(n);
      worth_trying =
          doubts & rows_where([&](int y) { return witnessed[y] >= needed(y) * promising; });
    }
    return doubts;
  }

  /// The outputs in which the first witness weighs a pixel that isn't whole.
  Rows with_fractions() const {
    const Witness<T>& witness = mask.witnesses[0];
    T pixels[witness_span];
    this->load(pixels, witness.row, witness.column + lane());
    u32 fractions = 0;
#pragma unroll
    for (int i = 0; i < witness_span; ++i) {
      fractions |= pixels[i] != rint(pixels[i]) ? 1U << i : 0;
    }
    Rows rows = 0;
#pragma unroll
    for (int i = 0; i < Witness<T>::length; ++i) {
      rows |= witness.weights[i] != 0 ? fractions >> i : 0;
    }
    return rows;
  }

  void mend(Rows doubts, u32 count) const {
    const i64 one_at_a_time = count * this->cost_of_one();
    Column sums = {};
    // A scan costs about as much as a few outputs do.
    if (count <= 4 || !mask.is_finite() ||
        !this->add_above(sums, doubts, 0, min(one_at_a_time, this->cost_of_all()))) {
      if (one_at_a_time < this->cost_of_all()) {
        this->store_each(doubts);
        return;
      }
      this->sum_all(sums);
    }
    this->store(sums, doubts);
  }
};

}  // namespace skr::portable
