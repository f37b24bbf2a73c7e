// The arithmetic of complex numbers. Nothing here branches, so that loops over it vectorise.
#pragma once

#include <math.h>

#include "plan/portable/numbers.hpp"

namespace skr::portable {

template <class T>
inline Complex<T> conj(Complex<T> z) {
  return {z.re, -z.im};
}
template <class T>
inline bool operator==(Complex<T> a, Complex<T> b) {
  return (a.re == b.re) & (a.im == b.im);
}
template <class T>
inline bool operator!=(Complex<T> a, Complex<T> b) {
  return !(a == b);
}
template <class T>
inline Complex<T> operator-(Complex<T> z) {
  return {-z.re, -z.im};
}
template <class T>
inline Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class T>
inline Complex<T> operator-(Complex<T> a, Complex<T> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class T>
inline Complex<T> operator*(Complex<T> a, Complex<T> b) {
#ifdef __CUDACC_RTC__
  const T minus_im = -b.im;
#else
  // Beside a sum, GCC 12 would fuse a difference with its product, whatever -ffp-contract says.
  using Word = Choose<sizeof(T) == 4, u32, u64>;
  const T minus_im = same_bits<T>(same_bits<Word>(b.im) ^ Word(1) << (8 * sizeof(T) - 1));
#endif
  return {a.re * b.re + a.im * minus_im, a.re * b.im + a.im * b.re};
}
template <class T>
inline Complex<T> operator+(Complex<T> a, decltype(a.re) b) {
  return {a.re + b, a.im};
}
template <class T>
inline Complex<T> operator-(Complex<T> a, decltype(a.re) b) {
  return {a.re - b, a.im};
}
template <class T>
inline Complex<T> operator*(Complex<T> a, decltype(a.re) b) {
  return {a.re * b, a.im * b};
}
template <class T>
inline Complex<T> operator/(Complex<T> a, decltype(a.re) b) {
  return {a.re / b, a.im / b};
}

/// Powers of two. Between `1 / huge` and `huge` a square neither overflows nor loses digits, and a
/// factor of `shrink` or its inverse brings any other finite number there.
template <class T>
inline constexpr T huge = sizeof(T) == 4 ? T(0x1p50) : T(0x1p500);
template <class T>
inline constexpr T shrink = sizeof(T) == 4 ? T(0x1p-100) : T(0x1p-600);

template <class T>
inline T larger_part(Complex<T> z) {
  return fabs(z.re) > fabs(z.im) ? fabs(z.re) : fabs(z.im);
}

/// A factor that brings a number's parts between `1 / huge` and `huge`, and its inverse.
template <class T>
struct Scale {
  explicit Scale(Complex<T> z) {
    const T size = larger_part(z);
    const T if_small = size < 1 / huge<T> ? 1 / shrink<T> : 1;
    const T back_if_small = size < 1 / huge<T> ? shrink<T> : 1;
    factor = size > huge<T> ? shrink<T> : if_small;
    inverse = size > huge<T> ? 1 / shrink<T> : back_if_small;
  }

  T factor;
  T inverse;
};

template <class T>
inline bool has_infinity(Complex<T> z) {
  return (fabs(z.re) == largest<T>()) | (fabs(z.im) == largest<T>());
}

/// It overflows only if the result does. An infinite part outweighs a NaN.
template <class T>
inline T magnitude(Complex<T> z) {
  const Scale<T> scale(z);
  const Complex<T> w = z * scale.factor;
  const T root = sqrt(w.re * w.re + w.im * w.im) * scale.inverse;
  return has_infinity(z) ? largest<T>() : root;
}

/// Smith's method, after scaling, so that it overflows only if the result does. A real or an
/// imaginary divisor divides each part by itself.
template <class T>
inline Complex<T> operator/(Complex<T> top, Complex<T> bottom) {
  constexpr T most = sizeof(T) == 4 ? T(0x1p126) : T(0x1p1022);
  constexpr T least = sizeof(T) == 4 ? T(0x1p-100) : T(0x1p-960);
  constexpr T up = sizeof(T) == 4 ? T(0x1p50) : T(0x1p110);
  // Multiplying both by -i makes the divisor's real part the larger.
  const bool turns = fabs(bottom.re) < fabs(bottom.im);
  const T a = turns ? top.im : top.re;
  const T b = turns ? -top.re : top.im;
  const T c = turns ? bottom.im : bottom.re;
  const T d = turns ? -bottom.re : bottom.im;
  const T size = larger_part(top);
  const T top_up = size < least ? up : 1;
  const T top_back = size < least ? 1 / up : 1;
  const T bottom_up = fabs(c) < least ? up : 1;
  const T top_scale = size > most ? T(0.5) : top_up;
  const T bottom_scale = fabs(c) > most ? T(0.5) : bottom_up;
  const T quotient = d / c;
  const T ratio = fabs(c) == fabs(d) ? copysign(T(1), c) * copysign(T(1), d) : quotient;
  const T x = a * top_scale;
  const T y = b * top_scale;
  const T mixed_re = x + y * ratio;
  const T mixed_im = y - x * ratio;
  const T mixed_bottom = c * bottom_scale + d * bottom_scale * ratio;
  const T mixed_back = bottom_scale * (size > most ? 2 : top_back);
  const bool is_real_divisor = d == 0;
  const T divisor = is_real_divisor ? c : mixed_bottom;
  const T back = is_real_divisor ? 1 : mixed_back;
  return {(is_real_divisor ? a : mixed_re) / divisor * back,
          (is_real_divisor ? b : mixed_im) / divisor * back};
}

}  // namespace skr::portable
