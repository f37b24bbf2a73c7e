// What a correlation by FFT notes about its mask and about each tile, to judge the outputs by.
#pragma once

#include <math.h>

#include "plan/portable/numbers.hpp"

namespace skr::portable {

/// A float's magnitude as a key: its top 32 bits without the sign. Keys sort as magnitudes do, with
/// NaN last.
template <class T>
struct Keys {
  using Bits = Choose<sizeof(T) == 4, u32, u64>;
  static constexpr i32 digits = sizeof(T) == 4 ? 24 : 53;
  static constexpr i32 dropped = 8 * sizeof(T) - 32;
  /// Stored exponents: that of 1, and that of what isn't finite.
  static constexpr i32 one = sizeof(T) == 4 ? 127 : 1023;
  static constexpr i32 infinite = 2 * one + 1;

  static u32 of(T x) { return u32(same_bits<Bits>(x) >> dropped) & 0x7fffffffU; }
  static i32 exponent(u32 key) { return i32(key >> (digits - 1 - dropped)); }
  /// The least and the most that a key stands for.
  static f64 floor(u32 key) { return same_bits<T>(Bits(key) << dropped); }
  static f64 ceiling(u32 key) { return same_bits<T>(((Bits(key) + 1) << dropped) - 1); }
};

/// A summary of a tile, or of part of one.
struct Census {
  enum Kind : u32 { Whole = 1, Fraction = 2 };

  f64 energy = 0;     ///< the sum of the squares, which may overflow or underflow
  u64 exponents = 0;  ///< their sum, as they are stored
  u32 count = 0;      ///< of the values that aren't 0
  u32 most = 0;       ///< a key
  u32 kinds = 0;      ///< of the values that aren't 0; gathered only if the mask is whole
  /// Keys: over all that the transform gave, and over the outputs that are kept.
  u32 most_output = 0;
  u32 least_output = ~0U;

  void merge(const Census& other) {
    energy += other.energy;
    exponents += other.exponents;
    count += other.count;
    most = other.most > most ? other.most : most;
    kinds |= other.kinds;
    most_output = other.most_output > most_output ? other.most_output : most_output;
    least_output = other.least_output < least_output ? other.least_output : least_output;
  }
};

/// A summary of a mask's weights.
struct MaskCensus {
  f64 sum = 0;  ///< of the magnitudes
  f64 energy = 0;
  u32 most = 0;       ///< a key
  u32 fractions = 0;  ///< how many aren't whole numbers

  template <class T>
  void add(T weight) {
    const f64 wide = weight;
    merge({fabs(wide), wide * wide, Keys<T>::of(weight), weight == rint(weight) ? 0U : 1U});
  }

  void merge(const MaskCensus& other) {
    sum += other.sum;
    energy += other.energy;
    most = other.most > most ? other.most : most;
    fractions += other.fractions;
  }
};

/// A short run down a column of the mask. The products under a few heavy ones are a cheap lower
/// bound on the sum of all of an output's |image x mask|.
template <class T>
struct Witness {
  static constexpr int length = 8;

  i32 row;
  i32 column;
  T share;            ///< of the mask's sum of magnitudes, in this one and those before it
  T weights[length];  ///< magnitudes; 0 past the mask's last row
};

template <class T>
struct MaskSurvey {
  static constexpr int most_witnesses = 128;

  /// Beyond a quarter of the mask's runs, a direct sum would be as quick.
  static i32 witnesses_among(i64 runs) {
    return runs < 4 * most_witnesses ? i32(runs + 3) / 4 : most_witnesses;
  }

  /// The part of what an output needs that witnesses up to number `last` must have shown, for more
  /// to be worth trying. A large mask makes giving up dear, so it starts by asking for none.
  T promising_after(i32 last) const {
    return last < taps / 1024 ? T(0) : T(1.5) * witnesses[last].share;
  }

  /// If so, a sum may leave out the pixels that are 0.
  bool is_finite() const { return Keys<T>::exponent(census.most) < Keys<T>::infinite; }

  MaskCensus census;
  i32 taps;
  u32 spectrum_peak;  ///< the key of the largest real or imaginary part
  i32 witness_count;
  Witness<T> witnesses[most_witnesses];  ///< the heaviest first
};

}  // namespace skr::portable
