// Holds a correlation by FFT to the bound of a direct sum: taps x epsilon x S in each output, where
// S is the sum of |image x mask| over its own window.
//
// Most of the transform's error is the same all over a tile, so an output meets the bound if its S
// reaches a threshold. Its own magnitude or a few witnesses can show that. The back ends sum the
// rest directly, and transform a tile again where that leaves far fewer of them.
#pragma once

#include "plan/portable/census.hpp"

namespace skr::portable {

/// The part of a tile that a second transform takes.
template <class T>
struct Retake {
  enum Kind : i32 {
    None,
    /// The values up to `level`. The few above it are then summed directly.
    Faint,
    /// Whole numbers modulo `level`, a power of two. Their sums are small enough to come out exact,
    /// and correct the low digits of the first transform's.
    LowDigits,
  };

  Kind kind = None;
  T level = 0;

  T faint_part(T x) const { return fabs(x) <= level ? x : T(0); }
  T low_digits(T x) const { return x - level * rint(x * (1 / level)); }
  T corrected(T first, T second) const {
    const T low = rint(second);
    return low + level * rint((first - low) * (1 / level)) + T(0);
  }
};

/// What is left to do for a tile's outputs.
template <class T>
struct Verdict {
  /// If not, no output of the transform means anything.
  bool is_trusted = false;
  bool is_settled = false;
  /// An output this near to a whole number becomes it. Negative if none does.
  T snap = -1;
  /// The S from which an output meets the bound.
  T threshold = 0;
  /// The same where its window may hold only whole numbers, whose sum must be exact if it can be.
  T whole_threshold = 0;
  Retake<T> retake;
};

/// A tile that isn't settled.
template <class T>
struct Suspect {
  Verdict<T> verdict;
  i32 tile;
  /// Its bright points have marks, or if it has none, all its pixels that aren't 0.
  bool is_marked;
};

template <class T>
class Judge {
  using K = Keys<T>;

 public:
  /// For tiles of 2^`size_bits` elements.
  Judge(const MaskSurvey<T>& mask, i32 size_bits) : mask_(mask), size_bits_(size_bits) {}

  /// `tile` is of the part that was transformed last.
  Verdict<T> verdict(const Census& tile, Retake<T> retake = {}) const {
    Verdict<T> verdict;
    if (!can_transform(tile)) {
      return verdict;
    }
    verdict.is_trusted = true;
    verdict.retake = retake;
    f64 spread = spread_error(tile, K::ceiling(tile.most_output));
    f64 error = worst_error(tile);
    u32 kinds = tile.kinds;
    if (retake.kind == Retake<T>::LowDigits) {
      verdict.is_settled = error < 0.5;
      spread = error = 2 * f64(retake.level);
      kinds = Census::Whole;
    } else if (retake.kind == Retake<T>::Faint && kinds != 0) {
      kinds |= Census::Whole;  // as the bright points may be
    }
    if ((kinds & Census::Whole) != 0 && error < 0.5) {
      verdict.snap = T(kinds == Census::Whole ? 0.5 : error);
      spread = kinds == Census::Whole ? 0 : spread + error;
    }
    // A sum of bright points takes its half of the bound.
    const f64 threshold = threshold_for(spread) * (retake.kind == Retake<T>::Faint ? 2 : 1);
    const bool too_coarse = (kinds & Census::Whole) != 0 && verdict.snap < 0;
    verdict.threshold = T(threshold);
    verdict.whole_threshold = T(fmax(threshold, too_coarse ? exact_limit + error : 0));
    verdict.is_settled |= verdict.snap < 0 && retake.kind != Retake<T>::Faint &&
                          K::floor(tile.least_output) >= verdict.whole_threshold;
    return verdict;
  }

  /// Takes a tile's bright points apart, if they are few and would drown its typical values. It
  /// needs nothing from a transform.
  Retake<T> faint_part(const Census& tile) const {
    if (!is_safe(K::exponent(mask_.census.most)) || tile.count == 0) {
      return {};
    }
    const f64 typical = exp2(f64(tile.exponents) / tile.count - K::one + 0.5);
    const T level = T(typical * fmax(mask_.taps / 32.0, 16.0));
    if (K::of(level) >= tile.most || !is_safe(K::exponent(K::of(level)))) {
      return {};
    }
    if (can_transform(tile)) {
      // Sums of squares tell how many points are about as bright as the brightest, and over how
      // many outputs the mask spreads each.
      const f64 points = tile.energy / K::ceiling(tile.most) / K::ceiling(tile.most);
      const f64 reach = mask_.census.sum / mask_.census.energy * mask_.census.sum;
      const bool reach_all = points < largest<f64>() && points * reach > f64(i64(4) << size_bits_);
      if (reach_all || 2 * threshold_for(spread_error(tile, 0)) < typical * mask_.census.sum) {
        return {};
      }
    }
    return {Retake<T>::Faint, level};
  }

  /// Takes the low digits of a tile of whole numbers that came out too coarse to round, if they are
  /// likely not to.
  Retake<T> low_digits(const Census& tile) const {
    const f64 error = worst_error(tile);
    if (tile.kinds != Census::Whole || !can_transform(tile) || error < 0.5 ||
        error >= exact_limit || K::floor(tile.least_output) >= exact_limit + error) {
      return {};
    }
    const f64 step = f64(u64(4) << (K::exponent(K::of(T(error))) - K::one + 1)) / 2;
    Census digits = tile;
    digits.most = K::of(T(step / 2));
    digits.energy = tile.count * step * step / 4;
    return spread_error(digits, 0) < 0.5 ? Retake<T>{Retake<T>::LowDigits, T(step)} : Retake<T>{};
  }

  /// Whether a transform would stay clear of overflow and underflow.
  bool can_transform(const Census& tile) const {
    const i32 image = K::exponent(tile.most);
    const i32 mask = K::exponent(mask_.census.most);
    return is_safe(mask) && (tile.count == 0 || (is_safe(image) && is_safe(image + mask - K::one)));
  }

 private:
  static constexpr f64 exact_limit = f64(u64(1) << K::digits);
  static constexpr f64 epsilon = 2 / exact_limit;

  bool is_safe(i32 exponent) const {
    return exponent + 2 * size_bits_ + 4 < K::infinite && exponent > K::digits + size_bits_;
  }

  /// The root of a sum of squares, or infinity if the squares may have underflowed.
  static f64 norm(f64 energy, u32 most) {
    return K::exponent(most) > K::one * 2 / 3 ? sqrt(energy) : largest<f64>();
  }

  /// An output's error has two parts. One is up to this many epsilon of the output itself.
  static constexpr f64 own_error = 6;

  /// The other can reach any output of the tile. Rounding in the inverse transform spreads errors
  /// of a few epsilon of the largest output. Rounding in the forward ones does so to the inputs,
  /// and the mask passes that on by at most its largest gain, or by its norm if the image is
  /// sparse.
  ///
  /// The factors are measured, not proved. The worst patterns found, which are waves, steps and
  /// points, reach 0.8 of the two parts together.
  f64 spread_error(const Census& tile, f64 most_output) const {
    if (tile.count == 0) {
      return 0;
    }
    const f64 gain = fmin(mask_.census.sum, 1.4143 * K::ceiling(mask_.spectrum_peak));
    const f64 passed_on =
        fmin(K::ceiling(tile.most) * gain,
             norm(tile.energy, tile.most) * norm(mask_.census.energy, mask_.census.most));
    return epsilon * (6 * most_output + 4 * passed_on);
  }

  f64 worst_error(const Census& tile) const {
    const f64 most = K::ceiling(tile.most_output);
    return spread_error(tile, most) + own_error * epsilon * most;
  }

  /// An output that seems this large has an S large enough, even if the error flatters it. Under
  /// the smallest masks, none does.
  f64 threshold_for(f64 spread) const {
    return spread / (fmax(mask_.taps - own_error, 0.01) * epsilon) + spread;
  }

  const MaskSurvey<T>& mask_;
  i32 size_bits_;
};

}  // namespace skr::portable
