// SLEEF's functions over runs of whole vectors. Clang passes a wide vector in a register only if
// the whole file is compiled for its instruction set, so each set has a file that holds nothing
// else.
//
// These are SLEEF's "finz" variants. The ordinary ones choose an algorithm by looking at every
// lane, so an element's last bit would depend on its neighbours, and so on how an expression was
// fused.
#pragma once

#include <cstddef>

// X(name, arity, SLEEF's accuracy class, doubts). The doubts are a mask of the lanes, given the
// operand x and SLEEF's result y, that the C library computes again. SLEEF overflows early in some
// functions, and in others halves a subnormal operand and loses it with its sign.
// clang-format off
#define SKR_SLEEF_FUNCTIONS(X)                                                        \
  X(pow, 2, u10, hn::IsInf(y))  X(cbrt, 1, u10, none(x))                              \
  X(hypot, 2, u05, none(x))     X(atan2, 2, u10, none(x))                             \
  X(exp, 1, u10, hn::IsInf(y))  X(exp2, 1, u10, none(x))                              \
  X(exp10, 1, u10, none(x))     X(expm1, 1, u10, hn::IsInf(y))                        \
  X(log, 1, u10, none(x))       X(log2, 1, u10, none(x))                              \
  X(log10, 1, u10, none(x))     X(sin, 1, u10, none(x))                               \
  X(cos, 1, u10, none(x))       X(tan, 1, u10, subnormal(x))                          \
  X(asin, 1, u10, none(x))      X(acos, 1, u10, none(x))                              \
  X(atan, 1, u10, none(x))      X(sinh, 1, u10, beyond(x, 88, 709))                   \
  X(tanh, 1, u10, none(x))      X(cosh, 1, u10, beyond(x, 88, 709))                   \
  X(atanh, 1, u10, none(x))     X(acosh, 1, u10, beyond(x, 1e18, 1e153))              \
  X(erf, 1, u10, none(x))       X(erfc, 1, u15, none(x))                              \
  X(log1p, 1, u10, hn::Or(subnormal(x), beyond(x, 1e37, 1e306)))                      \
  X(asinh, 1, u10, hn::Or(subnormal(x), beyond(x, 1e18, 1e153)))
// clang-format on

// `count` is a multiple of the lanes, and a function of one operand ignores `b`.
#define SKR_ROW(name, ...)                                             \
  void name(float* out, const float* a, const float* b, size_t count); \
  void name(double* out, const double* a, const double* b, size_t count);
namespace skr::cpu::sleef_avx2 {
SKR_SLEEF_FUNCTIONS(SKR_ROW)
}
namespace skr::cpu::sleef_avx512 {
SKR_SLEEF_FUNCTIONS(SKR_ROW)
}
#undef SKR_ROW

// For those files. `Vector` is unaligned.
#define SKR_OPERANDS_1(first, second) first
#define SKR_OPERANDS_2(first, second) first, second
// NOLINTBEGIN(bugprone-macro-parentheses): types
#define SKR_SLEEF_CALL(name, arity, T, Vector, symbol)                                        \
  void name(T* out, const T* a, [[maybe_unused]] const T* b, size_t count) {                  \
    for (size_t i = 0; i < count; i += sizeof(Vector) / sizeof(T)) {                          \
      *reinterpret_cast<Vector*>(out + i) = symbol(SKR_OPERANDS_##arity(                      \
          *reinterpret_cast<const Vector*>(a + i), *reinterpret_cast<const Vector*>(b + i))); \
    }                                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
