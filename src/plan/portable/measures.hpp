// The measures of a label. Each gathers `width` cells that start at 0, either adding terms to them
// or keeping the greatest. `terms` gives those of some elements, and `finish` writes the result.
#pragma once

#include "plan/portable/sort_key.hpp"

namespace skr::portable {

/// Elements that follow one another in a row.
struct LabelRun {
  u64 plane;
  u64 row;
  u64 column;
  u64 length;
};

template <class Measure>
inline u64 gathered(u64 cell, u64 term) {
  return Measure::adds ? cell + term : term > cell ? term : cell;
}

struct AreaMeasure {
  using Input = LabelRun;
  using Output = u64;
  static constexpr int width = 1;
  static constexpr bool adds = true;

  static void terms(const LabelRun& own, u64* to) { to[0] = own.length; }
  static void finish(const u64* cells, i64 /*rank*/, i64 label, u64* to) { to[label] = cells[0]; }
};

struct CentroidMeasure {
  using Input = LabelRun;
  using Output = f64;
  static constexpr int width = 4;
  static constexpr bool adds = true;

  static void terms(const LabelRun& own, u64* to) {
    to[0] = own.plane * own.length;
    to[1] = own.row * own.length;
    to[2] = own.column * own.length + own.length * (own.length - 1) / 2;
    to[3] = own.length;
  }

  static void finish(const u64* cells, i64 rank, i64 label, f64* to) {
    for (i64 axis = 0; axis < rank; ++axis) {
      to[label * rank + axis] =
          cells[3] == 0 ? not_a_number<f64>() : f64(cells[3 - rank + axis]) / f64(cells[3]);
    }
  }
};

struct BoxMeasure {
  using Input = LabelRun;
  using Output = u64;
  static constexpr int width = 6;
  static constexpr bool adds = false;

  static void terms(const LabelRun& own, u64* to) {
    to[0] = ~own.plane;
    to[1] = ~own.row;
    to[2] = ~own.column;
    to[3] = own.plane + 1;
    to[4] = own.row + 1;
    to[5] = own.column + own.length;
  }

  static void finish(const u64* cells, i64 rank, i64 label, u64* to) {
    for (i64 axis = 0; axis < rank; ++axis) {
      to[2 * label * rank + axis] = cells[0] == 0 ? 0 : ~cells[3 - rank + axis];
      to[(2 * label + 1) * rank + axis] = cells[6 - rank + axis];
    }
  }
};

/// Of integers, which wrap at 64 bits.
template <class T>
struct SumMeasure : AreaMeasure {
  using Input = T;

  static void terms(T value, u64* to) { to[0] = u64(i64(value)); }
};

/// NaN beats every number. The second cell tells whether the label has an element.
template <class T, bool is_least>
struct ExtremeMeasure {
  using Input = T;
  using Output = T;
  static constexpr int width = 2;
  static constexpr bool adds = false;

  static SortKey<T> turned(SortKey<T> key) {
    const bool is_nan = is_real<T> && key == ~SortKey<T>(0);
    return is_least && !is_nan ? ~key : key;
  }

  static void terms(T value, u64* to) {
    to[0] = turned(sort_key(value));
    to[1] = 1;
  }

  static void finish(const u64* cells, i64 /*rank*/, i64 label, T* to) {
    to[label] = cells[1] == 0 ? T(0) : from_sort_key<T>(turned(SortKey<T>(cells[0])));
  }
};

}  // namespace skr::portable
