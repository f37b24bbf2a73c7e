// Goes through the tiles that the transforms left unsettled, as plan/portable/verdict.hpp
// describes. Each warp takes cells in turn and clears what outputs it can. It sums the rest itself
// if there is a cheap way, and otherwise lists their columns.
#pragma once

#include "backends/cuda/window/fft_cell.cuh"
#include "plan/portable/verdict.hpp"

namespace skr::portable {

template <class T>
struct Audit : Cell<T> {
  using Base = Cell<T>;
  using Base::height, Base::rows_where;
  using typename Base::Sums;
  static constexpr int witness_span = height + Witness<T>::length - 1;

  using Arguments = AuditArguments<T>;

  const Arguments& arguments;
  Suspect<T> suspect;
  ListedColumn own;  ///< with the outputs that exist

  static void run(const Arguments& arguments) {
    const Correlation<T>& work = arguments.work;
    const i64 warps = i64(gridDim.x) * blockDim.x / 32;
    const i64 count = i64(arguments.counts[0]) * arguments.cells.value;
#pragma unroll 1
    for (i64 n = (blockIdx.x * blockDim.x + threadIdx.x) / 32; n < count; n += warps) {
      const i64 place = arguments.cells.quotient(n);
      const Suspect<T> suspect = arguments.queue[place];
      const i32 cell = i32(n - place * arguments.cells.value);
      const i32 band = arguments.cells_across.quotient(cell);
      const int y = band * height;
      const int x = (cell - band * i32(arguments.cells_across.value)) * 32 + lane();
      const Corner tile = work.corner(suspect.tile, int(arguments.rows), int(arguments.columns));
      const int rows = at_most(work.output.rows - tile.y, int(arguments.rows)) - y;
      const int columns = at_most(work.output.columns - tile.x, int(arguments.columns));
      if (rows > 0 && x - lane() < columns) {
        const i64 first_mark = suspect.tile * (arguments.tile_height / 32 * arguments.tile_width);
        const Base base{{work, {tile.item, tile.y + y, tile.x + x}},
                        arguments.marks + first_mark + x,
                        int(arguments.tile_width),
                        y};
        const Rows existing = x < columns ? ~(~0U << min(rows, height)) : 0;
        Audit{base, arguments, suspect, {suspect.tile, u16(y), u16(x), existing}}.finish();
      }
    }
  }

  void finish() const {
    const Verdict<T>& verdict = suspect.verdict;
    const bool has_bright = verdict.retake.kind == Retake<T>::Faint;
    Sums sums = {};
    bool is_trusted = verdict.is_trusted;
    if (is_trusted) {
      this->each_output(own.rows, [&](int y, T output) { sums[y] = output; });
    }
    if (verdict.snap >= 0) {
#pragma unroll
      for (T& sum : sums) {
        sum = fabs(sum - rint(sum)) <= verdict.snap ? rint(sum) + T(0) : sum;
      }
    }
    if (has_bright) {
      const u32 count = this->count_marked(own.rows);
      is_trusted = count * Base::cost_of_pixel <= 32 * this->cost_of_column();
      if (is_trusted && count > 0) {
        this->add_marked(sums, own.rows);
      }
    }
    if (verdict.snap >= 0 || has_bright) {
      this->store(sums, own.rows);
    }
    if (!is_trusted) {
      resolve(own.rows, 0, false);
    } else if (verdict.whole_threshold > 0) {
      const Rows wholes = verdict.whole_threshold > verdict.threshold ? ~with_fractions() : 0;
      resolve(own.rows & below(sums, 1, wholes), wholes, true);
    }
  }

  /// The rows whose size is under this part of what they need. A NaN's isn't.
  Rows below(const Sums& sizes, T part, Rows wholes) const {
    const auto under = [&](T limit) {
      return rows_where([&](int y) { return fabs(sizes[y]) < limit; });
    };
    const Rows rows = under(part * suspect.verdict.threshold);
    return wholes == 0 ? rows : rows | (wholes & under(part * suspect.verdict.whole_threshold));
  }

  /// The outputs in which the first witness weighs a pixel that isn't whole.
  Rows with_fractions() const {
    const Witness<T>& witness = arguments.mask->witnesses[0];
    T pixels[witness_span];
    read(pixels, witness, own.rows);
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

  void read(T (&pixels)[witness_span], const Witness<T>& witness, Rows rows) const {
    const int length = min(this->mask_rows() - witness.row, Witness<T>::length);
    this->load(pixels, witness.row, rows == 0 ? -lane() : witness.column,
               rows == 0 ? 0 : 31 - __clz(rows) + length);
  }

  /// The doubts that the witnesses can't clear.
  Rows after_witnesses(Rows doubts, Rows wholes) const {
    const MaskSurvey<T>& mask = *arguments.mask;
    Sums shown = {};
#pragma unroll 1
    for (int n = 0; n < mask.witness_count; ++n) {
      const Witness<T>& witness = mask.witnesses[n];
      T pixels[witness_span];
      read(pixels, witness, doubts);
#pragma unroll
      for (int i = 0; i < Witness<T>::length; ++i) {
        const T weight = witness.weights[i];
#pragma unroll
        for (int y = 0; y < height; ++y) {
          shown[y] = fma(fabs(pixels[y + i]), weight, shown[y]);
        }
      }
      // A weight of 0 can make a NaN of a pixel outside the window, which shows nothing.
      if (suspect.verdict.retake.kind == Retake<T>::Faint) {
#pragma unroll
        for (T& sum : shown) {
          sum = fmax(sum, T(0));
        }
      }
      doubts &= below(shown, 1, wholes);
      if (!__any_sync(~0U, doubts != 0) ||
          !__any_sync(~0U, (doubts & ~below(shown, mask.promising_after(n), wholes)) != 0)) {
        break;
      }
    }
    return doubts;
  }

  void resolve(Rows doubts, Rows wholes, bool may_witness) const {
    const bool marks_all = suspect.is_marked && suspect.verdict.retake.kind != Retake<T>::Faint;
    const i64 cost_of_witnesses = 300 * (1 + arguments.mask->taps / 1024);
#pragma unroll 1
    for (u32 columns; (columns = __ballot_sync(~0U, doubts != 0)) != 0; may_witness = false) {
      const i64 in_columns = __popc(columns) * this->cost_of_column();
      const i64 singly = warp_sum(u32(__popc(doubts))) * this->cost_of_output();
      const i64 by_pixels =
          marks_all ? this->count_marked(doubts) * Base::cost_of_pixel : largest<i64>();
      const i64 least = min(min(in_columns, singly), by_pixels);
      if (may_witness && least > cost_of_witnesses) {
        doubts = after_witnesses(doubts, wholes);
        continue;
      }
      if (least == by_pixels) {
        Sums sums = {};
        if (by_pixels > 0) {
          this->add_marked(sums, doubts);
        }
        this->store(sums, doubts);
      } else if (least == singly) {
        this->store_each(doubts);
      } else {
        const unsigned long long count = __popc(columns);
        const auto first = lane() == 0 ? atomicAdd(arguments.counts + 1, count) : 0;
        const auto place = __shfl_sync(~0U, first, 0) + __popc(columns & ~(~0U << lane()));
        if (doubts != 0) {
          arguments.list[place] = {own.tile, own.y, own.x, doubts};
        }
      }
      return;
    }
  }
};

}  // namespace skr::portable
