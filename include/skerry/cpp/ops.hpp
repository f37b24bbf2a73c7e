// Elementwise operations, which are lazy and broadcast. docs/operations.md defines each.
#ifndef SKERRY_CPP_OPS_HPP
#define SKERRY_CPP_OPS_HPP

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "skerry/cpp/promotion.hpp"

namespace skerry {

/// Any operation, in a type that you choose.
[[nodiscard]] inline Array apply(skr_op op, std::initializer_list<Operand> operands, DType type) {
  const std::vector<skr_array> handles = detail::Operands::handles(operands);
  return detail::array_of(skr_apply, op, detail::count_of(handles), handles.data(),
                          static_cast<skr_dtype>(type));
}

/// Any operation, in the type that promotion.hpp chooses.
[[nodiscard]] inline Array apply(skr_op op, std::initializer_list<Operand> operands) {
  return skerry::apply(op, operands, detail::Operands::working_type(op, operands));
}

/// The table of operations, indexed by skr_op.
inline std::vector<skr_op_info> operations() {
  std::vector<skr_op_info> table;
  for (skr_op op = 0, end = detail::result_of<std::int32_t>(skr_op_count); op < end; ++op) {
    table.push_back(detail::struct_of<skr_op_info>(skr_op_describe, op));
  }
  return table;
}

inline Array& Array::assign(const Operand& source) {
  check(skr_assign(handle(), detail::Operands::fitting(source, dtype())));
  return *this;
}

inline Array& Array::update(skr_op op, const Operand& other) {
  const DType type = detail::Operands::type_with(dtype(), other);
  const skr_array handles[] = {handle(), detail::Operands::fitting(other, type)};
  check(skr_apply_into(op, 2, handles, static_cast<skr_dtype>(type), handle()));
  return *this;
}

inline Array operator+(const Operand& a, const Operand& b) { return apply(SKR_OP_ADD, {a, b}); }
inline Array operator-(const Operand& a, const Operand& b) {
  return apply(SKR_OP_SUBTRACT, {a, b});
}
inline Array operator*(const Operand& a, const Operand& b) {
  return apply(SKR_OP_MULTIPLY, {a, b});
}
inline Array operator/(const Operand& a, const Operand& b) { return apply(SKR_OP_DIVIDE, {a, b}); }
inline Array operator%(const Operand& a, const Operand& b) {
  return apply(SKR_OP_REMAINDER, {a, b});
}
inline Array operator==(const Operand& a, const Operand& b) { return apply(SKR_OP_EQUAL, {a, b}); }
inline Array operator!=(const Operand& a, const Operand& b) {
  return apply(SKR_OP_NOT_EQUAL, {a, b});
}
inline Array operator<(const Operand& a, const Operand& b) { return apply(SKR_OP_LESS, {a, b}); }
inline Array operator<=(const Operand& a, const Operand& b) {
  return apply(SKR_OP_LESS_EQUAL, {a, b});
}
inline Array operator>(const Operand& a, const Operand& b) { return apply(SKR_OP_GREATER, {a, b}); }
inline Array operator>=(const Operand& a, const Operand& b) {
  return apply(SKR_OP_GREATER_EQUAL, {a, b});
}
inline Array operator&(const Operand& a, const Operand& b) { return apply(SKR_OP_BIT_AND, {a, b}); }
inline Array operator|(const Operand& a, const Operand& b) { return apply(SKR_OP_BIT_OR, {a, b}); }
inline Array operator^(const Operand& a, const Operand& b) { return apply(SKR_OP_BIT_XOR, {a, b}); }
inline Array operator<<(const Operand& a, const Operand& b) {
  return apply(SKR_OP_SHIFT_LEFT, {a, b});
}
inline Array operator>>(const Operand& a, const Operand& b) {
  return apply(SKR_OP_SHIFT_RIGHT, {a, b});
}
inline Array operator-(const Array& x) { return apply(SKR_OP_NEGATE, {x}); }
inline Array operator~(const Array& x) { return apply(SKR_OP_BIT_NOT, {x}); }
inline Array operator!(const Array& x) { return x == false; }

inline Array abs(const Array& x) { return apply(SKR_OP_ABS, {x}); }
inline Array square(const Array& x) { return apply(SKR_OP_SQUARE, {x}); }
inline Array sign(const Array& x) { return apply(SKR_OP_SIGN, {x}); }
inline Array floor(const Array& x) { return apply(SKR_OP_FLOOR, {x}); }
inline Array ceil(const Array& x) { return apply(SKR_OP_CEIL, {x}); }
inline Array trunc(const Array& x) { return apply(SKR_OP_TRUNC, {x}); }
inline Array round(const Array& x) { return apply(SKR_OP_ROUND, {x}); }
inline Array rint(const Array& x) { return apply(SKR_OP_RINT, {x}); }
inline Array isnan(const Array& x) { return apply(SKR_OP_ISNAN, {x}); }
inline Array isinf(const Array& x) { return apply(SKR_OP_ISINF, {x}); }
inline Array isfinite(const Array& x) { return apply(SKR_OP_ISFINITE, {x}); }
inline Array signbit(const Array& x) { return apply(SKR_OP_SIGNBIT, {x}); }
inline Array sqrt(const Array& x) { return apply(SKR_OP_SQRT, {x}); }
inline Array cbrt(const Array& x) { return apply(SKR_OP_CBRT, {x}); }
inline Array exp(const Array& x) { return apply(SKR_OP_EXP, {x}); }
inline Array exp2(const Array& x) { return apply(SKR_OP_EXP2, {x}); }
inline Array exp10(const Array& x) { return apply(SKR_OP_EXP10, {x}); }
inline Array expm1(const Array& x) { return apply(SKR_OP_EXPM1, {x}); }
inline Array log(const Array& x) { return apply(SKR_OP_LOG, {x}); }
inline Array log2(const Array& x) { return apply(SKR_OP_LOG2, {x}); }
inline Array log10(const Array& x) { return apply(SKR_OP_LOG10, {x}); }
inline Array log1p(const Array& x) { return apply(SKR_OP_LOG1P, {x}); }
inline Array sin(const Array& x) { return apply(SKR_OP_SIN, {x}); }
inline Array cos(const Array& x) { return apply(SKR_OP_COS, {x}); }
inline Array tan(const Array& x) { return apply(SKR_OP_TAN, {x}); }
inline Array asin(const Array& x) { return apply(SKR_OP_ASIN, {x}); }
inline Array acos(const Array& x) { return apply(SKR_OP_ACOS, {x}); }
inline Array atan(const Array& x) { return apply(SKR_OP_ATAN, {x}); }
inline Array sinh(const Array& x) { return apply(SKR_OP_SINH, {x}); }
inline Array cosh(const Array& x) { return apply(SKR_OP_COSH, {x}); }
inline Array tanh(const Array& x) { return apply(SKR_OP_TANH, {x}); }
inline Array asinh(const Array& x) { return apply(SKR_OP_ASINH, {x}); }
inline Array acosh(const Array& x) { return apply(SKR_OP_ACOSH, {x}); }
inline Array atanh(const Array& x) { return apply(SKR_OP_ATANH, {x}); }
inline Array erf(const Array& x) { return apply(SKR_OP_ERF, {x}); }
inline Array erfc(const Array& x) { return apply(SKR_OP_ERFC, {x}); }
inline Array conj(const Array& x) { return apply(SKR_OP_CONJ, {x}); }
inline Array real(const Array& x) { return apply(SKR_OP_REAL, {x}); }
inline Array imag(const Array& x) { return apply(SKR_OP_IMAG, {x}); }
inline Array angle(const Array& x) { return apply(SKR_OP_ANGLE, {x}); }

/// Not `complex`, which would clash with std's under a using directive.
inline Array make_complex(const Operand& re, const Operand& im) {
  return apply(SKR_OP_COMPLEX, {re, im});
}

inline Array pow(const Operand& a, const Operand& b) { return apply(SKR_OP_POW, {a, b}); }
inline Array minimum(const Operand& a, const Operand& b) { return apply(SKR_OP_MINIMUM, {a, b}); }
inline Array maximum(const Operand& a, const Operand& b) { return apply(SKR_OP_MAXIMUM, {a, b}); }
inline Array fmin(const Operand& a, const Operand& b) { return apply(SKR_OP_FMIN, {a, b}); }
inline Array fmax(const Operand& a, const Operand& b) { return apply(SKR_OP_FMAX, {a, b}); }
inline Array copysign(const Operand& a, const Operand& b) { return apply(SKR_OP_COPYSIGN, {a, b}); }
inline Array hypot(const Operand& a, const Operand& b) { return apply(SKR_OP_HYPOT, {a, b}); }
inline Array atan2(const Operand& a, const Operand& b) { return apply(SKR_OP_ATAN2, {a, b}); }

inline Array clip(const Operand& x, const Operand& least, const Operand& most) {
  return apply(SKR_OP_CLIP, {x, least, most});
}

/// `a` where the condition is non-zero, and `b` elsewhere.
inline Array select(const Array& condition, const Operand& a, const Operand& b) {
  return apply(SKR_OP_SELECT, {condition, a, b});
}

}  // namespace skerry

#endif
