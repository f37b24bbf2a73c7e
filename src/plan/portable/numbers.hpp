// The files in this folder are compiled both by the host compiler and, with no headers, by NVRTC.
// That is what keeps the two back ends' results the same.
#pragma once

#include <string.h>

#include "base/dtype.hpp"

namespace skr::portable {

#ifdef __CUDACC_RTC__
/// As in base/dtype.hpp, but aligned so that it takes one access.
template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re;
  T im;
};
#endif

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
using f32 = float;
using f64 = double;
using cf32 = Complex<f32>;
using cf64 = Complex<f64>;
/// For code that only moves elements.
using u128 = Complex<u64>;

template <class A, class B>
inline constexpr bool same = false;
template <class A>
inline constexpr bool same<A, A> = true;

template <bool first, class A, class B>
struct Choice {
  using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
  using Type = B;
};
template <bool first, class A, class B>
using Choose = typename Choice<first, A, B>::Type;

template <class T>
inline constexpr bool is_real = same<T, f32> || same<T, f64>;
template <class T>
inline constexpr bool is_complex = same<T, cf32> || same<T, cf64>;
template <class T>
inline constexpr bool has_sign = !same<T, bool> && T(-1) < T(1);

/// The type in which T's arithmetic wraps instead of overflowing.
template <class T>
using Wrapping = Choose<is_real<T> || is_complex<T>, T, Choose<sizeof(T) == 8, u64, u32>>;

template <class To, class From>
inline To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// Infinity, for a float.
template <class T>
inline T largest() {
  if constexpr (is_real<T>) {
    return T(same_bits<f32>(0x7f800000U));
  } else {
    return T(~u64(0) >> (64 - sizeof(T) * 8 + (has_sign<T> ? 1 : 0)));
  }
}

template <class T>
inline T smallest() {
  return has_sign<T> ? T(-largest<T>() - 1) : T(0);
}

/// 0, for an integer.
template <class T>
inline T not_a_number() {
  return T(is_real<T> ? same_bits<f32>(0x7fc00000U) : 0);
}

/// A float becomes an integer by dropping its fraction and saturating at 64 bits, with NaN as 0.
/// Any integer that doesn't fit wraps.
template <class To, class From>
inline To cast(From x) {
  static_assert(!is_complex<From> || is_complex<To> || same<To, bool>,
                "a cast from a complex type to a real one would drop the imaginary part");
  if constexpr (is_complex<To> && is_complex<From>) {
    return {decltype(To::re)(x.re), decltype(To::re)(x.im)};
  } else if constexpr (is_complex<To>) {
    return {decltype(To::re)(x), 0};
  } else if constexpr (is_complex<From>) {
    return (x.re != 0) | (x.im != 0);
  } else if constexpr (same<To, bool>) {
    return x != From(0);
  } else if constexpr (is_real<From> && !is_real<To>) {
    constexpr From two_to_63 = From(9223372036854775808.0);
    constexpr u64 top_bit = u64(1) << 63;
    if (same<To, u64> && x >= two_to_63) {
      return To(x < 2 * two_to_63 ? u64(i64(x - two_to_63)) + top_bit : ~u64(0));
    }
    const bool fits = x >= -two_to_63 && x < two_to_63;
    return To(fits ? u64(i64(x)) : x > 0 ? top_bit - 1 : x < 0 ? top_bit : 0);
  } else {
    return To(x);
  }
}

}  // namespace skr::portable
