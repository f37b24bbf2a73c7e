// Labelling works on runs: stretches of true elements along a row. They are numbered from 1 in
// row-major order, and sets of them are joined under their least member, so the order of the sets
// is that of their first elements. Number 0 stands for the outside of the array.
#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

template <class Word>
inline int count_ones(Word word) {
#ifdef __CUDACC__
  return __popc(word);
#else
  return __builtin_popcountll(word);
#endif
}

/// A bit for each of eight bytes that isn't 0.
inline u32 true_bytes(u64 bytes) {
  constexpr u64 lows = 0x7f7f7f7f7f7f7f7fU;
  return u32(((((bytes & lows) + lows) | bytes) & ~lows) * 0x2040810204081U >> 56);
}

/// One word of a row, whose lowest bit is its first element.
template <class Word>
struct RunWord {
  Word bits;
  Word lagging;  ///< the same, one element late
  u32 before;    ///< how many runs start in earlier words

  Word starts() const { return bits & ~lagging; }

  /// The last run that starts at or before the lowest bit of `marks`.
  u32 run_at(Word marks) const {
    return before + u32(count_ones(starts() & (marks ^ (marks - 1))));
  }
};

/// A mask as bits. Each row starts a word, and its spare bits are 0.
template <class Word>
struct Runs {
  static constexpr int width = 8 * sizeof(Word);

  const Word* bits;
  const u32* before;
  i64 planes;
  i64 rows;
  i64 columns;
  i64 words;  ///< in a row

  /// `line` counts the rows of all planes.
  RunWord<Word> at(i64 line, i64 word) const {
    const i64 own = line * words + word;
    const Word carry = word > 0 ? bits[own - 1] >> (width - 1) : 0;
    return {bits[own], Word(bits[own] << 1 | carry), before[own]};
  }

  /// Calls `use(line, has_corners)` on each earlier row that touches this one.
  template <class Use>
  void for_neighbours(i64 plane, i64 row, i64 connectivity, const Use& use) const {
    for (int which = 0; which < (plane == 0 ? 1 : connectivity == 1 ? 2 : 4); ++which) {
      const i64 other = row + (which == 1 ? 0 : which == 3 ? 1 : -1);
      if (other >= 0 && other < rows) {
        use((plane - (which > 0 ? 1 : 0)) * rows + other, connectivity > (which < 2 ? 1 : 2));
      }
    }
  }

  /// Calls `join(own, other)` once for each two runs of those rows that first touch in this word.
  template <class Join>
  void for_contacts(i64 line, i64 other, i64 word, bool has_corners, const Join& join) const {
    const RunWord<Word> a = at(line, word);
    const RunWord<Word> b = at(other, word);
    const Word reach = has_corners ? ~Word(0) : 0;
    Word marks = (a.starts() & (b.bits | (b.lagging & reach))) |
                 (b.starts() & (a.bits | (a.lagging & reach)));
    for (; marks != 0; marks &= marks - 1) {
      join(a.run_at(marks), b.run_at(marks));
    }
  }

  bool is_edge(i64 plane, i64 row) const {
    return (planes > 1 && (plane == 0 || plane == planes - 1)) ||
           (rows > 1 && (row == 0 || row == rows - 1));
  }

  /// Calls `join(run, 0)` for the runs that meet the array's edge in this word.
  template <class Join>
  void for_exits(i64 plane, i64 row, i64 word, const Join& join) const {
    const RunWord<Word> own = at(plane * rows + row, word);
    const Word ends =
        Word(word == 0 ? 1 : 0) | (word == words - 1 ? Word(1) << (columns - 1) % width : 0);
    Word marks = is_edge(plane, row) ? own.starts() : own.bits & ends;
    for (; marks != 0; marks &= marks - 1) {
      join(own.run_at(marks), 0U);
    }
  }
};

}  // namespace skr::portable
