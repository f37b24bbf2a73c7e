// Functions of reals that one of the targets lacks: on a GPU those of flang's runtime, and on the
// CPU those of libdevice that the module cudadevice declares.
#include "target.hpp"

using namespace skr::cuf;
using namespace skr::cuf::device;

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define SKR_REMAINDERS(kind, Real, f)                                                \
  SKR_DEVICE Real _FortranAModReal##kind(Real a, Real p, const char*, int) {         \
    return __builtin_fmod##f(a, p);                                                  \
  }                                                                                  \
  SKR_DEVICE Real _FortranAModuloReal##kind(Real a, Real p, const char*, int) {      \
    const Real remainder = __builtin_fmod##f(a, p);                                  \
    return remainder != 0 && (remainder < 0) != (p < 0) ? remainder + p : remainder; \
  }
SKR_REMAINDERS(4, float, f)
SKR_REMAINDERS(8, double, )

#ifdef __NVPTX__

#define SKR_MODEL(kind, Real, f, digits, smallest)                                          \
  extern "C" int __nv_ilogb##f(Real x);                                                     \
  SKR_DEVICE int _FortranAExponent##kind##_4(Real x) {                                      \
    return x == 0 ? 0 : __builtin_isfinite(x) ? __nv_ilogb##f(x) + 1 : __INT_MAX__;         \
  }                                                                                         \
  SKR_DEVICE Real _FortranAScale##kind(Real x, Word power) {                                \
    return __builtin_ldexp##f(x, int(power > 9999 ? 9999 : power < -9999 ? -9999 : power)); \
  }                                                                                         \
  SKR_DEVICE Real _FortranAFraction##kind(Real x) {                                         \
    return __builtin_isfinite(x) ? _FortranAScale##kind(x, -_FortranAExponent##kind##_4(x)) \
                                 : x - x;                                                   \
  }                                                                                         \
  SKR_DEVICE Real _FortranASpacing##kind(Real x) {                                          \
    const Real gap =                                                                        \
        x == 0 ? 0 : _FortranAScale##kind(1, _FortranAExponent##kind##_4(x) - digits);      \
    return !__builtin_isfinite(x) ? x - x : gap < smallest ? smallest : gap;                \
  }
SKR_MODEL(4, float, f, __FLT_MANT_DIG__, __FLT_MIN__)
SKR_MODEL(8, double, , __DBL_MANT_DIG__, __DBL_MIN__)

#else

#define SKR_UNARY(name, Real, value) \
  SKR_DEVICE Real __nv_##name(Real x) { return value; }
#define SKR_BINARY(name, Real, value) \
  SKR_DEVICE Real __nv_##name(Real x, Real y) { return value; }
#define SKR_SINCOS(name, Real, f, angle)                          \
  SKR_DEVICE void __nv_##name(Real x, Real* sine, Real* cosine) { \
    *sine = __builtin_sin##f(angle);                              \
    *cosine = __builtin_cos##f(angle);                            \
  }
SKR_UNARY(rsqrtf, float, 1 / __builtin_sqrtf(x))
SKR_UNARY(rsqrt, double, 1 / __builtin_sqrt(x))
SKR_UNARY(saturatef, float, x > 0 ? (x < 1 ? x : 1) : 0)
SKR_UNARY(fast_sinf, float, __builtin_sinf(x))
SKR_UNARY(fast_cosf, float, __builtin_cosf(x))
SKR_UNARY(fast_tanf, float, __builtin_tanf(x))
SKR_UNARY(fast_expf, float, __builtin_expf(x))
SKR_UNARY(fast_exp10f, float, __builtin_powf(10, x))
SKR_UNARY(fast_logf, float, __builtin_logf(x))
SKR_UNARY(fast_log2f, float, __builtin_log2f(x))
SKR_UNARY(fast_log10f, float, __builtin_log10f(x))
SKR_BINARY(fast_powf, float, __builtin_powf(x, y))
SKR_BINARY(fast_fdividef, float, x / y)
SKR_BINARY(fadd_rn, float, x + y)
SKR_BINARY(fmul_rn, float, x* y)
SKR_BINARY(fdiv_rn, float, x / y)
SKR_BINARY(dadd_rn, double, x + y)
SKR_BINARY(dmul_rn, double, x* y)
SKR_BINARY(ddiv_rn, double, x / y)
SKR_SINCOS(sincosf, float, f, x)
SKR_SINCOS(fast_sincosf, float, f, x)
SKR_SINCOS(sincos, double, , x)
SKR_SINCOS(sincospif, float, , __builtin_remainder(x, 2) * 3.14159265358979323846)
SKR_SINCOS(sincospi, double, l, __builtin_remainderl(x, 2) * 3.14159265358979323846264L)
SKR_DEVICE float __nv_fmaf_rn(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
SKR_DEVICE double __nv_fma_rn(double x, double y, double z) { return __builtin_fma(x, y, z); }

#endif
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
