// Powers on a GPU, where CUDA's own are less accurate than they need be.
#pragma once

#include <math.h>

#include "plan/portable/numbers.hpp"

namespace skr::portable {

/// A sum of two floats, the second much the smaller, which has about twice the digits of one.
struct Paired {
  f32 high;
  f32 low;

  Paired operator*(Paired other) const {
    const f32 product = high * other.high;
    return {product,
            fmaf(high, other.low, fmaf(low, other.high, fmaf(high, other.high, -product)))};
  }

  /// Adds a term that is no larger, unless this is 0.
  Paired plus(Paired term) const {
    const f32 sum = high + term.high;
    return {sum, (high - sum) + term.high + (low + term.low)};
  }
};

/// For a finite x above 0. With m near 1 and s = (m - 1) / (m + 1), ln m = 2 (s + s^3 / 3 + ...).
inline Paired paired_log2(f32 x) {
  const bool is_subnormal = x < 0x1p-126F;
  const i32 bits = same_bits<i32>(is_subnormal ? x * 0x1p24F : x);
  constexpr i32 root_of_a_half = 0x3f3504f3;
  const i32 exponent = (bits - root_of_a_half) >> 23;
  const f32 above_one = same_bits<f32>(bits - exponent * (1 << 23)) - 1;

  const f32 inverse = 1 / (above_one + 2);
  const f32 rough = above_one * inverse;
  const Paired s{rough, inverse * fmaf(-rough, above_one, fmaf(-2.0F, rough, above_one))};
  const Paired square = s * s;
  f32 tail = fmaf(square.high, 0.221953083F, 0.262308189F);
  tail = fmaf(square.high, tail, 0.320598898F);
  tail = fmaf(square.high, tail, 0.412198583F);
  tail = fmaf(square.high, tail, 0.577078016F);
  const Paired second = Paired{0x1.ec709ep-1F, -0x1.e2fe02p-28F}.plus({square.high * tail, 0});
  const Paired first = Paired{0x1.715476p+1F, 0x1.4ae0c0p-25F}.plus(square * second);
  return Paired{f32(exponent - (is_subnormal ? 24 : 0)), 0}.plus(s * first);
}

/// For a y of magnitude up to 160.
inline f32 paired_exp2(Paired y) {
  const f32 whole = rintf(y.high);
  const f32 part = y.high - whole;
  f32 tail = fmaf(part, 1.32154868e-06F, 1.52527338e-05F);
  tail = fmaf(part, tail, 0.000154035304F);
  tail = fmaf(part, tail, 0.00133335581F);
  tail = fmaf(part, tail, 0.00961812911F);
  tail = fmaf(part, tail, 0.0555041087F);
  tail = fmaf(part, tail, 0.240226507F);
  const Paired ln2{0x1.62e430p-1F, -0x1.05c610p-29F};
  const Paired power = Paired{1, 0}.plus(Paired{part, 0} * ln2.plus({part * tail, 0}));
  const i32 half = i32(whole) >> 1;
  return (power.high + fmaf(power.high, y.low * ln2.high, power.low)) *
         same_bits<f32>((half + 127) << 23) * same_bits<f32>((i32(whole) - half + 127) << 23);
}

/// Within one unit, and exact where the result is. It uses no f64, which many cards are slow at.
inline f32 gpu_power(f32 a, f32 b) {
  const f32 size = fabsf(a);
  if (b == 2 || b == 0 || a == 1) {
    return b == 2 ? a * a : 1;
  }
  if (b == 0.5F && a > 0) {
    return sqrtf(a);
  }
  const bool is_finite = size < largest<f32>();
  if (a != a || b != b || (a < 0 && is_finite && b != truncf(b))) {
    return not_a_number<f32>();
  }
  f32 result = size == 1 ? 1 : (size > 1) == (b > 0) ? largest<f32>() : 0;
  if (is_finite && size != 0) {
    const Paired y = paired_log2(size) * Paired{b, 0};
    result = fabsf(y.high) <= 160 ? paired_exp2(y) : result;
  }
  const bool is_odd = b - 2 * floorf(b / 2) == 1 && b == truncf(b);
  return is_odd ? copysignf(result, a) : result;
}

#ifdef __CUDA_ARCH__
/// CUDA's pow is up to two units out even where the result is exact: it misses (-30)^3 and x^1. So
/// whole exponents are multiplied out in twice the precision, which for small ones is faster too.
inline f64 gpu_power(f64 a, f64 b) {
  if (b == 0.5 && a > 0) {
    return sqrt(a);
  }
  if (fabs(b) <= 1024 && b == trunc(b) && b != 0) {
    const u32 n = u32(fabs(b));
    f64 high = a;
    f64 low = 0;
    const auto multiply = [&](f64 by, f64 cross_terms) {
      const f64 product = high * by;
      const f64 error = fma(high, by, -product) + cross_terms;
      high = product + error;
      low = error - (high - product);
    };
    for (u32 bit = 0x40000000U >> __clz(n); bit != 0; bit >>= 1) {
      multiply(high, 2 * high * low);
      if ((n & bit) != 0) {
        multiply(a, low * a);
      }
    }
    if (b == 1 || (fabs(high) > 1e-280 && fabs(high) < 1e280)) {  // so `low` is a normal number
      const f64 inverse = b < 0 ? 1 / high : 0;
      return b > 0 ? high : fma(inverse, fma(-high, inverse, 1.0) - low * inverse, inverse);
    }
  }
  return pow(a, b);
}
#endif

}  // namespace skr::portable
