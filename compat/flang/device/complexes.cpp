// C's complex functions, for GPUs. Device code was lowered for the host, so these take and give
// values as x86-64 does. Single precision is computed in double.
#include "target.hpp"

#ifdef __NVPTX__

using namespace skr::cuf;

namespace {

using Single = float __attribute__((vector_size(8)));
using Double = _Complex double;

Double make(double real, double imaginary) { return __builtin_complex(real, imaginary); }
Single narrow(Double z) { return Single{float(__real__ z), float(__imag__ z)}; }
Double over_i(Double z) { return make(__imag__ z, -__real__ z); }

Double multiply(Double a, Double b) {
  return make(__real__ a * __real__ b - __imag__ a * __imag__ b,
              __real__ a * __imag__ b + __imag__ a * __real__ b);
}

/// Zero times infinity is zero here, so that a real argument has a real result.
double scaled(double factor, double x) { return factor == 0 ? factor : factor * x; }

}  // namespace

extern "C" double hypot(double x, double y);
extern "C" double log1p(double x);

// NOLINTBEGIN(bugprone-reserved-identifier)
SKR_DEVICE Double __divdc3(double a, double b, double c, double d) {
  if (c == 0 && d == 0) {
    return make(a / c, b / c);
  }
  if (__builtin_fabs(c) >= __builtin_fabs(d)) {
    const double ratio = d / c;
    return make((a + b * ratio) / (c + d * ratio), (b - a * ratio) / (c + d * ratio));
  }
  const double ratio = c / d;
  return make((a * ratio + b) / (c * ratio + d), (b * ratio - a) / (c * ratio + d));
}

SKR_DEVICE Single __divsc3(float a, float b, float c, float d) {
  return narrow(__divdc3(a, b, c, d));
}
SKR_DEVICE double cabs(double x, double y) { return hypot(x, y); }
SKR_DEVICE float cabsf(Single z) { return float(hypot(z[0], z[1])); }

SKR_DEVICE Double cexp(double x, double y) {
  return make(__builtin_cos(y) * __builtin_exp(x), scaled(__builtin_sin(y), __builtin_exp(x)));
}

SKR_DEVICE Double clog(double x, double y) {
  const double magnitude = hypot(x, y);
  const double larger = __builtin_fmax(__builtin_fabs(x), __builtin_fabs(y));
  const double smaller = __builtin_fmin(__builtin_fabs(x), __builtin_fabs(y));
  return make(magnitude > 0.7 && magnitude < 1.4
                  ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2
                  : __builtin_log(magnitude),
              __builtin_atan2(y, x));
}

SKR_DEVICE Double csqrt(double x, double y) {
  const double root = __builtin_sqrt(hypot(x / 2, y / 2) + __builtin_fabs(x / 2));
  const double other = root == 0 ? 0 : __builtin_fabs(y) / (2 * root);
  return x >= 0 ? make(root, __builtin_copysign(other, y))
                : make(other, __builtin_copysign(root, y));
}

SKR_DEVICE Double csinh(double x, double y) {
  return make(__builtin_sinh(x) * __builtin_cos(y), scaled(__builtin_sin(y), __builtin_cosh(x)));
}

SKR_DEVICE Double ccosh(double x, double y) {
  return make(__builtin_cosh(x) * __builtin_cos(y), scaled(__builtin_sin(y), __builtin_sinh(x)));
}

SKR_DEVICE Double ctanh(double x, double y) {
  const double sine = __builtin_sin(y);
  const double cosine = __builtin_cos(y);
  if (__builtin_fabs(x) > 20) {
    return make(__builtin_copysign(1, x),
                4 * sine * cosine * __builtin_exp(-2 * __builtin_fabs(x)));
  }
  const double sinh = __builtin_sinh(x);
  const double denominator = sinh * sinh + cosine * cosine;
  return make(sinh * __builtin_cosh(x) / denominator, sine * cosine / denominator);
}

SKR_DEVICE Double csin(double x, double y) { return over_i(csinh(-y, x)); }
SKR_DEVICE Double ccos(double x, double y) { return ccosh(-y, x); }
SKR_DEVICE Double ctan(double x, double y) { return over_i(ctanh(-y, x)); }

SKR_DEVICE Double cpow(double x, double y, double c, double d) {
  if (x == 0 && y == 0) {
    return make(c == 0 && d == 0 ? 1 : 0, 0);
  }
  const Double exponent = multiply(make(c, d), clog(x, y));
  return cexp(__real__ exponent, __imag__ exponent);
}

SKR_DEVICE Double _FortranAzpowk(double x, double y, Word power) {
  Double result = make(1, 0);
  Double square = make(x, y);
  for (Bits rest = power < 0 ? -Bits(power) : power; rest > 0; rest /= 2) {
    result = rest % 2 == 1 ? multiply(result, square) : result;
    square = multiply(square, square);
  }
  return power < 0 ? __divdc3(1, 0, __real__ result, __imag__ result) : result;
}

SKR_DEVICE Double _FortranAzpowi(double x, double y, int power) {
  return _FortranAzpowk(x, y, power);
}
SKR_DEVICE Single _FortranAcpowi(Single z, int power) {
  return narrow(_FortranAzpowk(z[0], z[1], power));
}
SKR_DEVICE Single _FortranAcpowk(Single z, Word power) {
  return narrow(_FortranAzpowk(z[0], z[1], power));
}
SKR_DEVICE Single cpowf(Single z, Single w) { return narrow(cpow(z[0], z[1], w[0], w[1])); }
// NOLINTEND(bugprone-reserved-identifier)

#define SKR_SINGLE(name) \
  SKR_DEVICE Single name##f(Single z) { return narrow(name(z[0], z[1])); }
SKR_SINGLE(cexp)
SKR_SINGLE(clog)
SKR_SINGLE(csqrt)
SKR_SINGLE(csin)
SKR_SINGLE(ccos)
SKR_SINGLE(ctan)
SKR_SINGLE(csinh)
SKR_SINGLE(ccosh)
SKR_SINGLE(ctanh)

#endif
