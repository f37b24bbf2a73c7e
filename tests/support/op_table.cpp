#include "support/op_table.hpp"

#include <algorithm>
#include <cmath>

namespace test {
namespace {

using Wide = __int128_t;

constexpr uint64_t floats = 1U << SKR_F32 | 1U << SKR_F64;
constexpr uint64_t any = (1U << all_dtypes.size()) - 1;
constexpr uint64_t numbers = any & ~(1U << SKR_BOOL);
constexpr uint64_t bitwise = any & ~floats;
constexpr uint64_t integers = numbers & ~floats;

/// Rounding to 64 bits and then to 53 can differ from rounding once, so IEEE's own operations are
/// done in double. That has enough spare bits for a second rounding to f32 to be harmless.
double narrow(Number value) { return static_cast<double>(value); }

Wide product(Wide a, Wide b) {
  return static_cast<uint64_t>(a) * Wide{1} * static_cast<int64_t>(b);
}

Wide power(Wide base, Wide exponent) {
  if (exponent < 0) {
    return base == 1 || base == -1 ? power(base, -exponent) : 0;
  }
  if (exponent == 0) {
    return 1;
  }
  const Wide half = power(base, exponent / 2);
  return product(product(half, half), exponent % 2 == 0 ? 1 : base);
}

/// glibc's powl gives infinity for -infinity to the power -2^63.
Number real_power(Number a, Number b) {
  return a == 0 || std::isinf(a) ? std::pow(narrow(a), narrow(b)) : std::pow(a, b);
}

Number smaller(Number a, Number b) {
  return std::isunordered(a, b) ? not_a_number : std::min(b, a);
}
Number larger(Number a, Number b) { return std::isunordered(a, b) ? not_a_number : std::max(b, a); }
Number unless_nan(Number value, Number other) { return std::isnan(value) ? other : value; }

}  // namespace

Number OpCase::expected(skr_dtype dtype, Number a, Number b, Number c) const {
  if (!is_float(dtype) && integer_body != nullptr) {
    const int bits = static_cast<int>(bytes_of(dtype)) * 8;
    return wrapped(integer_body(static_cast<Wide>(a), static_cast<Wide>(b), bits), dtype);
  }
  return converted(body(a, b, c), SKR_I64, result_type(dtype));
}

#define REAL(value) \
  [](Number a, [[maybe_unused]] Number b, [[maybe_unused]] Number c) -> Number { return value; }
#define INTEGER(value) \
  [](Wide a, [[maybe_unused]] Wide b, [[maybe_unused]] int bits) -> Wide { return value; }

// The GPU's accuracies are those of "Mathematical Functions" in the CUDA C++ Programming Guide,
// except that of an f32 power, which is an f64 one rounded.
const std::vector<OpCase>& op_cases() {
  // clang-format off
  static const std::vector<OpCase> cases{
      {SKR_OP_COPY, "copy", 1, any, false, REAL(a)},
      {SKR_OP_ADD, "add", 2, numbers, false, REAL(narrow(a) + narrow(b)), INTEGER(a + b)},
      {SKR_OP_SUBTRACT, "subtract", 2, numbers, false, REAL(narrow(a) - narrow(b)), INTEGER(a - b)},
      {SKR_OP_MULTIPLY, "multiply", 2, numbers, false, REAL(narrow(a) * narrow(b)),
       INTEGER(product(a, b))},
      {SKR_OP_DIVIDE, "divide", 2, numbers, false, REAL(narrow(a) / narrow(b)),
       INTEGER(b == 0 ? 0 : a / b)},
      {SKR_OP_REMAINDER, "remainder", 2, numbers, false, REAL(std::fmod(a, b)),
       INTEGER(b == 0 ? 0 : a % b)},
      {SKR_OP_POW, "pow", 2, numbers, false, REAL(real_power(a, b)), INTEGER(power(a, b)), {1, 1, 2}},
      {SKR_OP_NEGATE, "negate", 1, numbers, false, REAL(-a)},
      {SKR_OP_ABS, "abs", 1, numbers, false, REAL(std::abs(a))},
      {SKR_OP_SQUARE, "square", 1, numbers, false, REAL(narrow(a) * narrow(a)),
       INTEGER(product(a, a))},
      {SKR_OP_SIGN, "sign", 1, numbers, false,
       REAL(a == 0 || std::isnan(a) ? a : std::copysign(1.0L, a))},
      {SKR_OP_MINIMUM, "minimum", 2, any, false, REAL(smaller(a, b))},
      {SKR_OP_MAXIMUM, "maximum", 2, any, false, REAL(larger(a, b))},
      {SKR_OP_FMIN, "fmin", 2, any, false, REAL(smaller(unless_nan(a, b), unless_nan(b, a)))},
      {SKR_OP_FMAX, "fmax", 2, any, false, REAL(larger(unless_nan(a, b), unless_nan(b, a)))},
      {SKR_OP_CLIP, "clip", 3, numbers, false, REAL(smaller(larger(a, b), c))},
      {SKR_OP_SELECT, "select", 3, any, false, REAL(a != 0 ? b : c)},
      {SKR_OP_EQUAL, "equal", 2, any, true, REAL(a == b)},
      {SKR_OP_NOT_EQUAL, "not_equal", 2, any, true, REAL(a != b)},
      {SKR_OP_LESS, "less", 2, any, true, REAL(a < b)},
      {SKR_OP_LESS_EQUAL, "less_equal", 2, any, true, REAL(a <= b)},
      {SKR_OP_GREATER, "greater", 2, any, true, REAL(a > b)},
      {SKR_OP_GREATER_EQUAL, "greater_equal", 2, any, true, REAL(a >= b)},
      {SKR_OP_BIT_AND, "bit_and", 2, bitwise, false, nullptr, INTEGER(a & b)},
      {SKR_OP_BIT_OR, "bit_or", 2, bitwise, false, nullptr, INTEGER(a | b)},
      {SKR_OP_BIT_XOR, "bit_xor", 2, bitwise, false, nullptr, INTEGER(a ^ b)},
      {SKR_OP_BIT_NOT, "bit_not", 1, bitwise, false, nullptr, INTEGER(~a)},
      {SKR_OP_SHIFT_LEFT, "shift_left", 2, integers, false, nullptr,
       INTEGER(b < 0 || b >= bits ? 0 : product(a, power(2, b)))},
      {SKR_OP_SHIFT_RIGHT, "shift_right", 2, integers, false, nullptr,
       INTEGER(a >> (b < 0 || b >= bits ? 64 : b))},
      {SKR_OP_FLOOR, "floor", 1, floats, false, REAL(std::floor(a))},
      {SKR_OP_CEIL, "ceil", 1, floats, false, REAL(std::ceil(a))},
      {SKR_OP_TRUNC, "trunc", 1, floats, false, REAL(std::trunc(a))},
      {SKR_OP_ROUND, "round", 1, floats, false, REAL(std::round(a))},
      {SKR_OP_RINT, "rint", 1, floats, false, REAL(std::nearbyint(a))},
      {SKR_OP_ISNAN, "isnan", 1, floats, true, REAL(std::isnan(a))},
      {SKR_OP_ISINF, "isinf", 1, floats, true, REAL(std::isinf(a))},
      {SKR_OP_ISFINITE, "isfinite", 1, floats, true, REAL(std::isfinite(a))},
      {SKR_OP_SIGNBIT, "signbit", 1, floats, true, REAL(std::signbit(a))},
      {SKR_OP_COPYSIGN, "copysign", 2, floats, false, REAL(std::copysign(a, b))},
      {SKR_OP_SQRT,  "sqrt",  1, floats, false, REAL(std::sqrt(narrow(a)))},
      {SKR_OP_CBRT,  "cbrt",  1, floats, false, REAL(std::cbrt(a)),     nullptr, {1, 1, 1}},
      {SKR_OP_HYPOT, "hypot", 2, floats, false, REAL(std::hypot(a, b)), nullptr, {1, 3, 2}},
      {SKR_OP_EXP,   "exp",   1, floats, false, REAL(std::exp(a)),      nullptr, {1, 2, 1}},
      {SKR_OP_EXP2,  "exp2",  1, floats, false, REAL(std::exp2(a)),     nullptr, {1, 2, 1}},
      {SKR_OP_EXP10, "exp10", 1, floats, false, REAL(exp10l(a)),        nullptr, {1, 2, 1}},
      {SKR_OP_EXPM1, "expm1", 1, floats, false, REAL(std::expm1(a)),    nullptr, {1, 1, 1}},
      {SKR_OP_LOG,   "log",   1, floats, false, REAL(std::log(a)),      nullptr, {1, 1, 1}},
      {SKR_OP_LOG2,  "log2",  1, floats, false, REAL(std::log2(a)),     nullptr, {1, 1, 1}},
      {SKR_OP_LOG10, "log10", 1, floats, false, REAL(std::log10(a)),    nullptr, {1, 2, 1}},
      {SKR_OP_LOG1P, "log1p", 1, floats, false, REAL(std::log1p(a)),    nullptr, {1, 1, 1}},
      {SKR_OP_SIN,   "sin",   1, floats, false, REAL(std::sin(a)),      nullptr, {1, 2, 2}},
      {SKR_OP_COS,   "cos",   1, floats, false, REAL(std::cos(a)),      nullptr, {1, 2, 2}},
      {SKR_OP_TAN,   "tan",   1, floats, false, REAL(std::tan(a)),      nullptr, {1, 4, 2}},
      {SKR_OP_ASIN,  "asin",  1, floats, false, REAL(std::asin(a)),     nullptr, {1, 2, 2}},
      {SKR_OP_ACOS,  "acos",  1, floats, false, REAL(std::acos(a)),     nullptr, {1, 2, 2}},
      {SKR_OP_ATAN,  "atan",  1, floats, false, REAL(std::atan(a)),     nullptr, {1, 2, 2}},
      {SKR_OP_ATAN2, "atan2", 2, floats, false, REAL(std::atan2(a, b)), nullptr, {1, 3, 2}},
      {SKR_OP_SINH,  "sinh",  1, floats, false, REAL(std::sinh(a)),     nullptr, {1, 3, 2}},
      {SKR_OP_COSH,  "cosh",  1, floats, false, REAL(std::cosh(a)),     nullptr, {1, 2, 1}},
      {SKR_OP_TANH,  "tanh",  1, floats, false, REAL(std::tanh(a)),     nullptr, {1, 2, 1}},
      {SKR_OP_ASINH, "asinh", 1, floats, false, REAL(std::asinh(a)),    nullptr, {1, 3, 3}},
      {SKR_OP_ACOSH, "acosh", 1, floats, false, REAL(std::acosh(a)),    nullptr, {1, 4, 3}},
      {SKR_OP_ATANH, "atanh", 1, floats, false, REAL(std::atanh(a)),    nullptr, {1, 3, 2}},
      {SKR_OP_ERF,   "erf",   1, floats, false, REAL(std::erf(a)),      nullptr, {1, 2, 2}},
      {SKR_OP_ERFC,  "erfc",  1, floats, false, REAL(std::erfc(a)),     nullptr, {2, 4, 5}},
      {SKR_OP_CONJ,  "conj",  1, numbers, false, REAL(a), INTEGER(a)},
      {SKR_OP_REAL,  "real",  1, floats, false, REAL(a)},
      {SKR_OP_IMAG,  "imag",  1, floats, false, REAL(0 * (a == 0))},
      {SKR_OP_ANGLE, "angle", 1, floats, false, REAL(std::atan2(0.0L, a))},
  };
  // clang-format on
  return cases;
}

}  // namespace test
