// Decides which tiles an FFT may compute. Its error follows a tile's largest value and reaches
// every output, so a tile with an outlier, or with a value that isn't finite, is computed directly.
#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

/// A summary of the binary exponents of up to 2^32 floats, as they are stored: 0 for zero and the
/// subnormals, and `infinite` for what isn't finite.
template <class T>
struct Magnitudes {
  static constexpr i32 digits = sizeof(T) == 4 ? 24 : 53;
  static constexpr i32 one = sizeof(T) == 4 ? 127 : 1023;
  static constexpr i32 infinite = 2 * one + 1;
  /// How many doublings the largest may be above the geometric mean, and above the smallest.
  static constexpr i32 typical_range = sizeof(T) == 4 ? 12 : 24;
  static constexpr i32 full_range = sizeof(T) == 4 ? 40 : 56;

  i32 most = 0;
  i32 least = infinite;  ///< with 0 counted as `one`
  i64 total = 0;
  i64 count = 0;  ///< of those that aren't 0

  static i32 exponent_of(T x) {
    return i32(same_bits<Choose<sizeof(T) == 4, u32, u64>>(x) >> (digits - 1)) & infinite;
  }

  void add(T x) {
    const i32 exponent = exponent_of(x);
    merge({exponent, exponent == 0 ? one : exponent, exponent, exponent == 0 ? 0 : 1});
  }

  void merge(const Magnitudes& other) {
    most = other.most > most ? other.most : most;
    least = other.least < least ? other.least : least;
    total += other.total;
    count += other.count;
  }

  /// For a tile of up to 2^`size_bits` elements, and a mask whose spectrum is divided by that.
  bool suit_fft(const Magnitudes& mask, i32 size_bits) const {
    const auto is_safe = [&](i32 exponent) {
      return exponent + 2 * size_bits + 4 < infinite && exponent > digits + size_bits;
    };
    if (!is_safe(mask.most) || most == 0) {
      return is_safe(mask.most);
    }
    return is_safe(most) && is_safe(most + mask.most - one) && most - least <= full_range &&
           (most - typical_range) * count <= total;
  }
};

}  // namespace skr::portable
