// What the ops do to a complex number, where op_bodies.hpp's own bodies won't serve. The functions
// have the branch cuts, signed zeros and infinities of C's Annex G. The inverse ones follow Kahan,
// "Branch cuts for complex elementary functions" (1987).
#pragma once

#include "plan/portable/complex.hpp"
#include "plan/portable/op_bodies.hpp"

// The general kernel has every function, and would take long to compile a copy in each caller.
#ifdef SKR_WITH_COMPLEX
#define SKR_SHARED __noinline__
#else
#define SKR_SHARED inline
#endif

namespace skr::portable {

constexpr f64 half_pi = 1.57079632679489661923;
constexpr f64 ln_2 = 0.69314718055994530942;
constexpr f64 ln_10 = 2.30258509299404568402;
/// Beyond this, 1 is lost beside a square.
template <class T>
inline constexpr T far_out = sizeof(T) == 4 ? T(0x1p13) : T(0x1p28);
/// Below this, exp is finite.
template <class T>
inline constexpr T largest_exponent = sizeof(T) == 4 ? 88 : 709;

template <class T>
inline Complex<T> times_i(Complex<T> z) {
  return {-z.im, z.re};
}
template <class T>
inline Complex<T> over_i(Complex<T> z) {
  return {z.im, -z.re};
}
template <class T>
SKR_SHARED Complex<T> turn(T angle) {
  return {cos(angle), sin(angle)};
}
template <class T>
SKR_SHARED T angle_of(Complex<T> z) {
  return atan2(z.im, z.re);
}

enum class Base { e, two, ten };

template <Base base, class T>
SKR_SHARED T power_of(T x) {
  return base == Base::e ? exp(x) : base == Base::two ? exp2(x) : op_exp10(x);
}
template <Base base, class T>
SKR_SHARED T logarithm(T x) {
  return base == Base::e ? log(x) : base == Base::two ? log2(x) : log10(x);
}
template <Base base, class T>
inline constexpr T ln_of = T(base == Base::e     ? 1
                             : base == Base::two ? ln_2
                                                 : ln_10);

/// `z` times a power that may overflow although the product doesn't.
template <Base base, class T>
inline Complex<T> times_large_power(Complex<T> z, T x, T last_factor = 1) {
  const T root = power_of<base>(x / 4);
  return z * root * root * (root * last_factor) * root;
}

template <Base base, class T>
SKR_SHARED Complex<T> exponential(Complex<T> z) {
  if (z.im == 0) {
    return {power_of<base>(z.re), z.im};
  }
  if (op_isinf(z.re) && !op_isfinite(z.im)) {
    return z.re < 0 ? Complex<T>{0, 0} : Complex<T>{z.re, not_a_number<T>()};
  }
  const Complex<T> direction = turn(z.im * ln_of<base, T>);
  return z.re * ln_of<base, T> > largest_exponent<T> ? times_large_power<base>(direction, z.re)
                                                     : direction * power_of<base>(z.re);
}

template <Base base, class T>
SKR_SHARED T log_magnitude(Complex<T> z) {
  const T larger = larger_part(z);
  const T smaller = larger == fabs(z.re) ? z.im : z.re;
  if (larger > T(0.7) && larger < T(1.3)) {
    return log1p((larger - 1) * (larger + 1) + smaller * smaller) / (2 * ln_of<base, T>);
  }
  const Scale<T> scale(z);
  const T scaled = logarithm<base>(magnitude(z * scale.factor));
  return scale.factor == 1 ? scaled : scaled + logarithm<base>(scale.inverse);
}

template <Base base, class T>
inline Complex<T> complex_logarithm(Complex<T> z) {
  return {log_magnitude<base>(z), angle_of(z) / ln_of<base, T>};
}

template <class T>
SKR_SHARED Complex<T> op_sqrt(Complex<T> z) {
  if (op_isinf(z.im)) {
    return {largest<T>(), z.im};
  }
  if (z.re == 0 && z.im == 0) {
    return {0, z.im};
  }
  const Scale<T> scale(z);
  const Complex<T> w = z * scale.factor;
  const T larger = sqrt((fabs(w.re) + magnitude(w)) / 2) * sqrt(scale.inverse);
  const T root = op_isinf(z.re) ? largest<T>() : larger;
  const T other = fabs(z.im) / (2 * root);
  return z.re < 0 ? Complex<T>{other, copysign(root, z.im)}
                  : Complex<T>{root, copysign(other, z.im)};
}

/// The principal one, so that of -8 is not -2.
template <class T>
inline Complex<T> op_cbrt(Complex<T> z) {
  if (z.im == 0 && z.re >= 0) {
    return {cbrt(fabs(z.re)), z.im};
  }
  const T size = larger_part(z);
  const T factor = size > huge<T> ? T(0x1p-30) : size < 1 / huge<T> ? T(0x1p30) : 1;
  const T root = cbrt(magnitude(z * factor * factor * factor)) / factor;
  const Complex<T> direction = turn(angle_of(z) / 3);
  return {direction.re * root, direction.im == 0 ? direction.im : direction.im * root};
}

template <class T>
inline Complex<T> op_expm1(Complex<T> z) {
  if (z.im == 0) {
    return {expm1(z.re), z.im};
  }
  if (!(fabs(z.re) < 1)) {
    return exponential<Base::e>(z) - 1;
  }
  const Complex<T> direction = turn(z.im);
  const T half_sine = turn(z.im / 2).im;
  const T growth = expm1(z.re);
  return {growth * direction.re - 2 * half_sine * half_sine, (growth + 1) * direction.im};
}

template <class T>
inline Complex<T> op_log1p(Complex<T> z) {
  if (!(fabs(z.re) < T(0.5) && fabs(z.im) < T(0.5))) {
    return complex_logarithm<Base::e>(z + 1);
  }
  return {z.im == 0 ? log1p(z.re) : log1p(z.re * (2 + z.re) + z.im * z.im) / 2, angle_of(z + 1)};
}

/// sinh if `is_odd`, and otherwise cosh.
template <class T>
SKR_SHARED Complex<T> hyperbolic(Complex<T> z, bool is_odd) {
  const T sign = copysign(T(1), z.re);
  const T first = is_odd ? sinh(z.re) : cosh(z.re);
  if (z.im == 0) {
    return {first, is_odd ? z.im : sign * z.im};
  }
  if (!op_isfinite(z.im) && (z.re == 0 || op_isinf(z.re))) {
    return z.re == 0 && !is_odd ? Complex<T>{not_a_number<T>(), 0}
                                : Complex<T>{first, not_a_number<T>()};
  }
  const Complex<T> direction = turn(z.im);
  if (fabs(z.re) > largest_exponent<T>) {
    const Complex<T> far = times_large_power<Base::e>(direction, fabs(z.re), T(0.5));
    return is_odd ? Complex<T>{sign * far.re, far.im} : Complex<T>{far.re, sign * far.im};
  }
  return {first * direction.re, (is_odd ? cosh(z.re) : sinh(z.re)) * direction.im};
}

template <class T>
SKR_SHARED Complex<T> op_tanh(Complex<T> z) {
  if (z.im == 0) {
    return {tanh(z.re), z.im};
  }
  if (!op_isfinite(z.im) && (z.re == 0 || op_isinf(z.re))) {
    return z.re == 0 ? Complex<T>{z.re, not_a_number<T>()} : Complex<T>{copysign(T(1), z.re), 0};
  }
  const auto [cosine, sine] = turn(z.im);
  if (fabs(z.re) > 20 && sine == sine) {
    return {copysign(T(1), z.re), 4 * sine * cosine * power_of<Base::e>(-2 * fabs(z.re))};
  }
  const T rise = sinh(z.re);
  return Complex<T>{rise * sqrt(1 + rise * rise), sine * cosine} / (rise * rise + cosine * cosine);
}

/// asin if `is_sine`, and otherwise acos.
template <class T>
SKR_SHARED Complex<T> inverse_circular(Complex<T> z, bool is_sine) {
  Complex<T> towards{fabs(z.im), z.re};
  T height = 0;
  if (has_infinity(z) || larger_part(z) > far_out<T>) {
    height = copysign(log_magnitude<Base::e>(z) + T(ln_2), z.im);
    towards = is_sine ? towards : Complex<T>{z.re, fabs(z.im)};
  } else if (z.re == 0 && z.im != z.im) {
    return {is_sine ? z.re : T(half_pi), z.im};
  } else {
    const Complex<T> below = op_sqrt(Complex<T>{1 - z.re, -z.im});
    const Complex<T> above = op_sqrt(z + 1);
    height = asinh(below.re * above.im - below.im * above.re);
    if (!is_sine) {
      return {2 * angle_of(Complex<T>{above.re, below.re}), -height};
    }
    towards.re = below.re * above.re - below.im * above.im;
  }
  return {angle_of(towards), is_sine ? height : -height};
}

template <class T>
SKR_SHARED Complex<T> op_atanh(Complex<T> z) {
  const T x = fabs(z.re);
  const T y = fabs(z.im);
  Complex<T> w{0, y != y ? y : T(half_pi)};
  if (has_infinity(z)) {
    w.re = 0;
  } else if (x == 0) {
    w.im = atan(y);
  } else if (larger_part(z) > far_out<T> * far_out<T> && x == x) {
    w.re = (Complex<T>{1, 0} / Complex<T>{x, y}).re;
  } else {
    // Beside the pole, the square of y could vanish.
    w.re = x == 1 && y < 1 / far_out<T> ? (T(ln_2) - logarithm<Base::e>(y)) / 2
                                        : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    w.im = angle_of(Complex<T>{(1 - x) * (1 + x) - y * y, 2 * y}) / 2;
  }
  return {copysign(w.re, z.re), copysign(w.im, z.im)};
}

/// A whole power up to this is a product, so that i ** 2 is -1 exactly.
constexpr int most_factors = 128;

template <class T>
SKR_SHARED Complex<T> power(Complex<T> z, Complex<T> exponent) {
  const T n = fabs(exponent.re);
  if (exponent.im == 0 && n <= most_factors && n == trunc(n)) {
    Complex<T> product{1, 0};
    Complex<T> factor = z;
    for (int bits = int(n), taken = 0; bits != 0; bits >>= 1, factor = factor * factor) {
      if ((bits & 1) != 0) {
        product = taken++ == 0 ? factor : product * factor;
      }
    }
    const T size = larger_part(product);
    const bool is_finite = op_isfinite(product.re) && op_isfinite(product.im);
    if (exponent.re >= 0 ? is_finite || n == 1 : is_finite && size > 1 / huge<T>) {
      return exponent.re >= 0 ? product : Complex<T>{1, 0} / product;
    }
  }
  if (exponent == Complex<T>{T(0.5), 0}) {
    return op_sqrt(z);
  }
  if (z.re == 0 && z.im == 0 && exponent.re > 0) {
    return {0, 0};
  }
  const Complex<T> log_z = complex_logarithm<Base::e>(z);
  if (exponent.im != 0) {
    return exponential<Base::e>(log_z * exponent);
  }
  const T size = op_pow(magnitude(z), exponent.re);
  const Complex<T> direction = turn(log_z.im * exponent.re);
  if (!op_isfinite(size) || !(larger_part(z) < huge<T> && larger_part(z) > 1 / huge<T>)) {
    return exponential<Base::e>(log_z * exponent.re);
  }
  return direction * size;
}

/// In f64, since the logarithm's error grows with the exponent.
template <class T>
inline Complex<T> op_pow(Complex<T> z, Complex<T> exponent) {
  if (exponent == Complex<T>{2, 0}) {
    return z * z;  // as when it is a scalar, and the op a square
  }
  return cast<Complex<T>>(power(cast<cf64>(z), cast<cf64>(exponent)));
}

template <class T>
inline Complex<T> op_divide(Complex<T> a, Complex<T> b) {
  return a / b;
}

/// On the unit circle, or zero. An infinite part outweighs a finite one.
template <class T>
inline Complex<T> op_sign(Complex<T> z) {
  const auto unit = [](T part) { return op_isinf(part) ? copysign(T(1), part) : part * 0; };
  const Complex<T> scaled = z * Scale<T>(z).factor;
  const bool is_infinite = has_infinity(z);
  const Complex<T> w{is_infinite ? unit(z.re) : scaled.re, is_infinite ? unit(z.im) : scaled.im};
  const T size = sqrt(w.re * w.re + w.im * w.im);
  return w / (size == 0 ? 1 : size);
}

template <class T>
inline Complex<T> swapped(Complex<T> z) {
  return {z.im, z.re};
}

template <class T>
inline Complex<T> op_acosh(Complex<T> z) {
  const Complex<T> w = inverse_circular(z, false);
  return {fabs(w.im), copysign(w.re, z.im)};
}

// clang-format off
#define SKR_UNARY(name, value) \
  template <class T> inline auto op_##name(Complex<T> z) { return value; }
#define SKR_EACH_PART(name) SKR_UNARY(name, (Complex<T>{op_##name(z.re), op_##name(z.im)}))
SKR_EACH_PART(floor) SKR_EACH_PART(ceil) SKR_EACH_PART(trunc) SKR_EACH_PART(round)
SKR_EACH_PART(rint)
SKR_UNARY(conj, conj(z))
SKR_UNARY(real, z.re)
SKR_UNARY(imag, z.im)
SKR_UNARY(angle, angle_of(z))
SKR_UNARY(isnan, bool(op_isnan(z.re) | op_isnan(z.im)))
SKR_UNARY(isinf, has_infinity(z))
SKR_UNARY(isfinite, bool(op_isfinite(z.re) & op_isfinite(z.im)))
SKR_UNARY(exp, exponential<Base::e>(z))
SKR_UNARY(exp2, exponential<Base::two>(z))
SKR_UNARY(exp10, exponential<Base::ten>(z))
SKR_UNARY(log, complex_logarithm<Base::e>(z))
SKR_UNARY(log2, complex_logarithm<Base::two>(z))
SKR_UNARY(log10, complex_logarithm<Base::ten>(z))
SKR_UNARY(sinh, hyperbolic(z, true))
SKR_UNARY(cosh, hyperbolic(z, false))
SKR_UNARY(sin, over_i(hyperbolic(times_i(z), true)))
SKR_UNARY(cos, hyperbolic(times_i(z), false))
SKR_UNARY(tan, over_i(op_tanh(times_i(z))))
SKR_UNARY(asin, inverse_circular(z, true))
SKR_UNARY(acos, inverse_circular(z, false))
SKR_UNARY(asinh, swapped(inverse_circular(swapped(z), true)))
SKR_UNARY(atan, swapped(op_atanh(swapped(z))))
#undef SKR_EACH_PART
#undef SKR_UNARY
#undef SKR_SHARED

template <class T>
inline T op_abs(Complex<T> z) {
  // clang-format on
  return magnitude(z);
}

}  // namespace skr::portable
