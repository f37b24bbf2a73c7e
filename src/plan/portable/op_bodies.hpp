// What each operation in the op table does to one element. Every body is total: integers wrap, and
// nothing traps or loops for long.
#pragma once

#include <math.h>

#include "plan/portable/numbers.hpp"
#ifdef __CUDA_ARCH__
#include "plan/portable/power.hpp"
#endif

// These two alone would keep a build from running on a glibc before 2.35, such as RHEL 9's.
#ifdef __GLIBC__
__asm__(".symver hypot, hypot@GLIBC_2.2.5\n.symver hypotf, hypotf@GLIBC_2.2.5");
#endif

namespace skr::portable {

// clang-format off
#define SKR_UNARY(name, value) \
  template <class T> inline auto op_##name(T a) { return value; }
#define SKR_BINARY(name, value) \
  template <class T> inline auto op_##name(T a, T b) { return value; }

SKR_UNARY(copy, a)
SKR_BINARY(add, T(Wrapping<T>(a) + Wrapping<T>(b)))
SKR_BINARY(subtract, T(Wrapping<T>(a) - Wrapping<T>(b)))
SKR_BINARY(multiply, T(Wrapping<T>(a) * Wrapping<T>(b)))
SKR_UNARY(negate, T(-Wrapping<T>(a)))
SKR_UNARY(square, op_multiply(a, a))
SKR_UNARY(sign, a > T(0) ? T(1) : has_sign<T> && a <= T(0) && a != T(0) ? T(-1) : a)
SKR_BINARY(minimum, a < b || a != a ? a : b)
SKR_BINARY(maximum, a > b || a != a ? a : b)
SKR_BINARY(fmin, a < b || b != b ? a : b)
SKR_BINARY(fmax, a > b || b != b ? a : b)
SKR_BINARY(equal, a == b)
SKR_BINARY(not_equal, a != b)
SKR_BINARY(less, a < b)
SKR_BINARY(less_equal, a <= b)
SKR_BINARY(greater, a > b)
SKR_BINARY(greater_equal, a >= b)
SKR_BINARY(bit_and, T(a & b))
SKR_BINARY(bit_or, T(a | b))
SKR_BINARY(bit_xor, T(a ^ b))
SKR_UNARY(bit_not, T(a ^ T(-1)))
SKR_BINARY(shift_left, T(Wrapping<T>(b) < sizeof(T) * 8 ? Wrapping<T>(a) << b : 0))
SKR_BINARY(shift_right, Wrapping<T>(b) < sizeof(T) * 8 ? T(a >> b)
                        : has_sign<T> ? T(a >> (sizeof(T) * 8 - 1)) : T(0))
// Adding the float just below one half rounds halves away from zero, and nothing else up.
SKR_UNARY(round, trunc(a + copysign(sizeof(T) == 4 ? T(0.49999997F) : T(0.49999999999999994), a)))
SKR_UNARY(isnan, a != a)
SKR_UNARY(isfinite, fabs(a) <= (sizeof(T) == 4 ? T(3.4028234e38F) : T(1.7976931348623157e308)))
SKR_UNARY(isinf, !op_isfinite(a) && a == a)
SKR_UNARY(signbit, copysign(T(1), a) < T(0))
SKR_BINARY(copysign, copysign(a, b))
SKR_BINARY(hypot, hypot(a, b))
SKR_BINARY(atan2, atan2(a, b))
SKR_UNARY(conj, a)
SKR_UNARY(real, a)
SKR_UNARY(imag, (static_cast<void>(a), T(0)))
SKR_UNARY(angle, a != a ? a : op_signbit(a) ? T(3.14159265358979323846) : T(0))
SKR_BINARY(complex, (Complex<T>{a, b}))
SKR_UNARY(exp10, sizeof(T) == 4 ? T(exp10f(f32(a))) : T(exp10(f64(a))))

#define SKR_LIBRARY(name) SKR_UNARY(name, name(a))
SKR_LIBRARY(floor) SKR_LIBRARY(ceil)  SKR_LIBRARY(trunc) SKR_LIBRARY(rint)
SKR_LIBRARY(sqrt)  SKR_LIBRARY(cbrt)  SKR_LIBRARY(exp)   SKR_LIBRARY(exp2)  SKR_LIBRARY(expm1)
SKR_LIBRARY(log)   SKR_LIBRARY(log2)  SKR_LIBRARY(log10) SKR_LIBRARY(log1p)
SKR_LIBRARY(sin)   SKR_LIBRARY(cos)   SKR_LIBRARY(tan)
SKR_LIBRARY(asin)  SKR_LIBRARY(acos)  SKR_LIBRARY(atan)
SKR_LIBRARY(sinh)  SKR_LIBRARY(cosh)  SKR_LIBRARY(tanh)
SKR_LIBRARY(asinh) SKR_LIBRARY(acosh) SKR_LIBRARY(atanh)
SKR_LIBRARY(erf)   SKR_LIBRARY(erfc)
#undef SKR_LIBRARY
#undef SKR_BINARY
#undef SKR_UNARY

template <class T>
inline T op_abs(T a) {
  // clang-format on
  if constexpr (is_real<T>) {
    return fabs(a);
  } else {
    return has_sign<T> && a <= T(0) ? op_negate(a) : a;
  }
}

template <class T>
inline T op_divide(T a, T b) {
  if constexpr (is_real<T>) {
    return a / b;
  } else {
    return b == T(0) ? T(0) : has_sign<T> && b == T(-1) ? op_negate(a) : T(a / b);
  }
}

template <class T>
inline T op_remainder(T a, T b) {
  if constexpr (is_real<T>) {
    return fmod(a, b);
  } else {
    return b == T(0) || (has_sign<T> && b == T(-1)) ? T(0) : T(a % b);
  }
}

template <class T>
inline T op_pow(T a, T b) {
  if constexpr (is_real<T>) {
#ifdef __CUDA_ARCH__
    return gpu_power(a, b);
#else
    return T(pow(f64(a), f64(b)));
#endif
  } else {
    if (has_sign<T> && b <= T(-1)) {
      return a == T(1) || a == T(-1) ? ((b & 1) != 0 ? a : T(1)) : T(0);
    }
    T power = 1;
    for (; b != T(0); b = T(b >> 1), a = op_square(a)) {
      power = (b & 1) != 0 ? op_multiply(power, a) : power;
    }
    return power;
  }
}

template <class T>
inline T op_clip(T a, T least, T most) {
  return op_minimum(op_maximum(a, least), most);
}

template <class T>
inline T op_select(bool condition, T a, T b) {
  return condition ? a : b;
}

/// The first two words of Philox4x32-10 (Salmon et al., 2011), with the counter's high half zero.
template <class T>
inline T op_random_bits(T key, T counter) {
  u32 c0 = u32(counter), c1 = u32(counter >> 32), c2 = 0, c3 = 0;
  u32 k0 = u32(key), k1 = u32(key >> 32);
  for (int step = 0; step < 10; ++step) {
    const u64 p0 = u64(c0) * 0xD2511F53U;
    const u64 p1 = u64(c2) * 0xCD9E8D57U;
    c0 = u32(p1 >> 32) ^ c1 ^ k0;
    c2 = u32(p0 >> 32) ^ c3 ^ k1;
    c1 = u32(p1);
    c3 = u32(p0);
    k0 += 0x9E3779B9U;
    k1 += 0xBB67AE85U;
  }
  return u64(c1) << 32 | c0;
}

}  // namespace skr::portable
