// A mixed-radix FFT in each lane of a vector, in place and by decimation in time. Highway includes
// this once for each target.
#if defined(SKERRY_FFT_BUTTERFLIES) == defined(HWY_TARGET_TOGGLE)
#ifdef SKERRY_FFT_BUTTERFLIES
#undef SKERRY_FFT_BUTTERFLIES
#else
#define SKERRY_FFT_BUTTERFLIES
#endif

#include <hwy/highway.h>

#include <numbers>

#include "backends/cpu/fft/factors.hpp"
#include "backends/cpu/fft/lanes/complex_vector.hpp"
#include "backends/cpu/fft/lanes/short_fft.hpp"

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

/// Fetches two runs of memory a little with each butterfly, so that the wait is spent computing.
struct Lookahead {
  HWY_INLINE void fetch(int lines) {
    for (int line = 0; line < lines; ++line) {
      __builtin_prefetch(reinterpret_cast<const void*>(first), 0, 2);
      __builtin_prefetch(reinterpret_cast<const void*>(first + apart), 0, 2);
      first += stride;
    }
  }

  uintptr_t first;
  uintptr_t apart = 0;
  uintptr_t stride = 0;
};

template <class T>
class Butterflies {
  using Z = ComplexVector<T>;
  using D = typename Z::D;
  using V = typename Z::V;
  using Root = std::complex<T>;

 public:
  /// Runs the first `count` stages on the elements that they cover. Each part that fits the
  /// first-level cache is finished before the next.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as there are stages
  static void run(T* data, const RadixStage<T>* stages, size_t count, Lookahead& ahead) {
    if (count == 0) {
      return;
    }
    const RadixStage<T>& last = stages[count - 1];
    const int64_t size = last.radix * last.span * Z::pitch;
    if (size * sizeof(T) <= 32768) {
      for (size_t i = 0; i + 1 < count; ++i) {
        run_stage(data, data + size, stages[i], ahead);
      }
    } else {
      for (int64_t part = 0; part < last.radix; ++part) {
        run(data + part * last.span * Z::pitch, stages, count - 1, ahead);
      }
    }
    run_stage(data, data + size, last, ahead);
  }

 private:
  /// One butterfly's elements.
  template <bool has_twiddles>
  struct Legs {
    HWY_INLINE Z load(int64_t leg) const {
      const Z z = Z::load(first + leg * apart);
      return has_twiddles && leg > 0 ? z * Z::broadcast(twiddles[leg - 1]) : z;
    }
    HWY_INLINE void store(int64_t leg, Z z) const { z.store(first + leg * apart); }

    T* first;
    int64_t apart;
    const Root* twiddles;
  };

  static HWY_INLINE std::array<Z, 4> of_four(Z a, Z b, Z c, Z d) {
    const Z even_sum = a + c;
    const Z even_difference = a - c;
    const Z odd_sum = b + d;
    const Z odd_difference = b - d;
    return {even_sum + odd_sum, even_difference.minus_i_times(odd_difference), even_sum - odd_sum,
            even_difference.plus_i_times(odd_difference)};
  }

  template <class L>
  static HWY_INLINE void radix_8(L legs) {
    const auto odd = of_four(legs.load(1), legs.load(3), legs.load(5), legs.load(7));
    const auto even = of_four(legs.load(0), legs.load(2), legs.load(4), legs.load(6));
    const V up = hn::Set(D(), std::numbers::sqrt2_v<T> / 2);
    const V down = hn::Set(D(), -std::numbers::sqrt2_v<T> / 2);
    legs.store(0, even[0] + odd[0]);
    legs.store(4, even[0] - odd[0]);
    legs.store(2, even[2].minus_i_times(odd[2]));
    legs.store(6, even[2].plus_i_times(odd[2]));
    const Z first = odd[1].minus_i_times(odd[1]);
    legs.store(1, even[1].plus_scaled(first, up));
    legs.store(5, even[1].plus_scaled(first, down));
    const Z third = odd[3].plus_i_times(odd[3]);
    legs.store(3, even[3].plus_scaled(third, down));
    legs.store(7, even[3].plus_scaled(third, up));
  }

  /// Legs j and radix - j meet the same cosines and opposite sines, as do those outputs. A `fixed`
  /// radix that isn't 0 is unrolled.
  template <int fixed, class L>
  static HWY_INLINE void odd_radix(L legs, int64_t given, const Root* roots) {
    const int64_t radix = fixed != 0 ? fixed : given;
    const int64_t half = radix / 2;
    std::array<Z, (fixed != 0 ? fixed : largest_radix) / 2> sums;
    decltype(sums) differences;
    const Z first = legs.load(0);
    Z total = first;
#pragma GCC unroll 3
    for (int64_t j = 0; j < half; ++j) {
      const Z a = legs.load(j + 1);
      const Z b = legs.load(radix - 1 - j);
      sums[j] = a + b;
      differences[j] = a - b;
      total = total + sums[j];
    }
    legs.store(0, total);
#pragma GCC unroll 3
    for (int64_t k = 1; k <= half; ++k) {
      Z cosines = first.plus_scaled(sums[0], hn::Set(D(), roots[k].real()));
      Z sines = differences[0].scaled(hn::Set(D(), roots[k].imag()));
      int64_t power = k;
#pragma GCC unroll 3
      for (int64_t j = 1; j < half; ++j) {
        power += power + k < radix ? k : k - radix;
        cosines = cosines.plus_scaled(sums[j], hn::Set(D(), roots[power].real()));
        sines = sines.plus_scaled(differences[j], hn::Set(D(), roots[power].imag()));
      }
      legs.store(k, cosines.plus_i_times(sines));
      legs.store(radix - k, cosines.minus_i_times(sines));
    }
  }

  template <int fixed, class L>
  static HWY_INLINE void butterfly(L legs, int64_t radix, const Root* roots) {
    if constexpr (fixed == 2) {
      const Z a = legs.load(0);
      const Z b = legs.load(1);
      legs.store(0, a + b);
      legs.store(1, a - b);
    } else if constexpr (fixed == 4) {
      const auto out = of_four(legs.load(0), legs.load(1), legs.load(2), legs.load(3));
      for (int leg = 0; leg < 4; ++leg) {
        legs.store(leg, out[leg]);
      }
    } else if constexpr (fixed == 8) {
      radix_8(legs);
    } else {
      odd_radix<fixed>(legs, radix, roots);
    }
  }

  template <int fixed>
  static HWY_NOINLINE void stage_of(T* data, const T* end, const RadixStage<T>& stage,
                                    Lookahead& ahead) {
    const int64_t radix = fixed != 0 ? fixed : stage.radix;
    const int64_t apart = stage.span * Z::pitch;
    const Root* roots = stage.roots.data();
    const Root* table = stage.twiddles.data();
    constexpr int lines = (fixed + 1) * Z::pitch * sizeof(T) / 256;
    Lookahead own = ahead;
    for (; data != end; data += radix * apart) {
      own.fetch(lines);
      butterfly<fixed>(Legs<false>{data, apart, nullptr}, radix, roots);
      const Root* twiddles = table;
      for (T* at = data + Z::pitch; at != data + apart; at += Z::pitch, twiddles += radix - 1) {
        own.fetch(lines);
        butterfly<fixed>(Legs<true>{at, apart, twiddles}, radix, roots);
      }
    }
    ahead.first = own.first;
  }

  static void run_stage(T* data, const T* end, const RadixStage<T>& stage, Lookahead& ahead) {
    switch (stage.radix) {
      case 2: return stage_of<2>(data, end, stage, ahead);
      case 3: return stage_of<3>(data, end, stage, ahead);
      case 4: return stage_of<4>(data, end, stage, ahead);
      case 5: return stage_of<5>(data, end, stage, ahead);
      case 7: return stage_of<7>(data, end, stage, ahead);
      case 8: return stage_of<8>(data, end, stage, ahead);
      default: return stage_of<0>(data, end, stage, ahead);
    }
  }
};

/// Turns the transform of a real row's pairs, at k and at half the length less k, into twice the
/// row's own at those places. `root` is -i times the row's kth, and its conjugate turns them back.
template <class T>
HWY_INLINE std::array<ComplexVector<T>, 2> untangled(ComplexVector<T> low, ComplexVector<T> high,
                                                     ComplexVector<T> root) {
  using Z = ComplexVector<T>;
  const Z even{hn::Add(low.re, high.re), hn::Sub(low.im, high.im)};
  const Z odd = Z{hn::Sub(low.re, high.re), hn::Add(low.im, high.im)} * root;
  return {even + odd, Z{hn::Sub(even.re, odd.re), hn::Sub(odd.im, even.im)}};
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
