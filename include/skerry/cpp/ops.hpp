// Elementwise operations, which are lazy and broadcast. docs/operations.md defines each.
#ifndef SKERRY_CPP_OPS_HPP
#define SKERRY_CPP_OPS_HPP

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "skerry/cpp/promotion.hpp"

namespace skerry {

/// Any operation, in a type that you choose.
[[nodiscard]] inline Computed apply(skr_op op, std::initializer_list<Operand> operands,
                                    DType type) {
  const std::vector<skr_array> handles = detail::Operands::handles(operands);
  return detail::array_of(skr_apply, op, detail::count_of(handles), handles.data(),
                          static_cast<skr_dtype>(type));
}

/// Any operation, in the type that promotion.hpp chooses.
[[nodiscard]] inline Computed apply(skr_op op, std::initializer_list<Operand> operands) {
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

inline Computed operator+(const Operand& a, const Operand& b) { return apply(SKR_OP_ADD, {a, b}); }
inline Computed operator-(const Operand& a, const Operand& b) {
  return apply(SKR_OP_SUBTRACT, {a, b});
}
inline Computed operator*(const Operand& a, const Operand& b) {
  return apply(SKR_OP_MULTIPLY, {a, b});
}
inline Computed operator/(const Operand& a, const Operand& b) {
  return apply(SKR_OP_DIVIDE, {a, b});
}
inline Computed operator%(const Operand& a, const Operand& b) {
  return apply(SKR_OP_REMAINDER, {a, b});
}
inline Computed operator==(const Operand& a, const Operand& b) {
  return apply(SKR_OP_EQUAL, {a, b});
}
inline Computed operator!=(const Operand& a, const Operand& b) {
  return apply(SKR_OP_NOT_EQUAL, {a, b});
}
inline Computed operator<(const Operand& a, const Operand& b) { return apply(SKR_OP_LESS, {a, b}); }
inline Computed operator<=(const Operand& a, const Operand& b) {
  return apply(SKR_OP_LESS_EQUAL, {a, b});
}
inline Computed operator>(const Operand& a, const Operand& b) {
  return apply(SKR_OP_GREATER, {a, b});
}
inline Computed operator>=(const Operand& a, const Operand& b) {
  return apply(SKR_OP_GREATER_EQUAL, {a, b});
}
inline Computed operator&(const Operand& a, const Operand& b) {
  return apply(SKR_OP_BIT_AND, {a, b});
}
inline Computed operator|(const Operand& a, const Operand& b) {
  return apply(SKR_OP_BIT_OR, {a, b});
}
inline Computed operator^(const Operand& a, const Operand& b) {
  return apply(SKR_OP_BIT_XOR, {a, b});
}
inline Computed operator<<(const Operand& a, const Operand& b) {
  return apply(SKR_OP_SHIFT_LEFT, {a, b});
}
inline Computed operator>>(const Operand& a, const Operand& b) {
  return apply(SKR_OP_SHIFT_RIGHT, {a, b});
}
inline Computed operator-(const Array& x) { return apply(SKR_OP_NEGATE, {x}); }
inline Computed operator~(const Array& x) { return apply(SKR_OP_BIT_NOT, {x}); }
inline Computed operator!(const Array& x) { return x == false; }

// Between two arrays these are elementwise. Beside a bool they are C++'s own, and short-circuit.
inline Computed operator&&(const Array& a, const Array& b) {
  return apply(SKR_OP_BIT_AND, {a, b}, DType::boolean);
}
inline Computed operator||(const Array& a, const Array& b) {
  return apply(SKR_OP_BIT_OR, {a, b}, DType::boolean);
}

inline Computed abs(const Array& x) { return apply(SKR_OP_ABS, {x}); }
inline Computed square(const Array& x) { return apply(SKR_OP_SQUARE, {x}); }
inline Computed sign(const Array& x) { return apply(SKR_OP_SIGN, {x}); }
inline Computed floor(const Array& x) { return apply(SKR_OP_FLOOR, {x}); }
inline Computed ceil(const Array& x) { return apply(SKR_OP_CEIL, {x}); }
inline Computed trunc(const Array& x) { return apply(SKR_OP_TRUNC, {x}); }
inline Computed round(const Array& x) { return apply(SKR_OP_ROUND, {x}); }
inline Computed rint(const Array& x) { return apply(SKR_OP_RINT, {x}); }
inline Computed isnan(const Array& x) { return apply(SKR_OP_ISNAN, {x}); }
inline Computed isinf(const Array& x) { return apply(SKR_OP_ISINF, {x}); }
inline Computed isfinite(const Array& x) { return apply(SKR_OP_ISFINITE, {x}); }
inline Computed signbit(const Array& x) { return apply(SKR_OP_SIGNBIT, {x}); }
inline Computed sqrt(const Array& x) { return apply(SKR_OP_SQRT, {x}); }
inline Computed cbrt(const Array& x) { return apply(SKR_OP_CBRT, {x}); }
inline Computed exp(const Array& x) { return apply(SKR_OP_EXP, {x}); }
inline Computed exp2(const Array& x) { return apply(SKR_OP_EXP2, {x}); }
inline Computed exp10(const Array& x) { return apply(SKR_OP_EXP10, {x}); }
inline Computed expm1(const Array& x) { return apply(SKR_OP_EXPM1, {x}); }
inline Computed log(const Array& x) { return apply(SKR_OP_LOG, {x}); }
inline Computed log2(const Array& x) { return apply(SKR_OP_LOG2, {x}); }
inline Computed log10(const Array& x) { return apply(SKR_OP_LOG10, {x}); }
inline Computed log1p(const Array& x) { return apply(SKR_OP_LOG1P, {x}); }
inline Computed sin(const Array& x) { return apply(SKR_OP_SIN, {x}); }
inline Computed cos(const Array& x) { return apply(SKR_OP_COS, {x}); }
inline Computed tan(const Array& x) { return apply(SKR_OP_TAN, {x}); }
inline Computed asin(const Array& x) { return apply(SKR_OP_ASIN, {x}); }
inline Computed acos(const Array& x) { return apply(SKR_OP_ACOS, {x}); }
inline Computed atan(const Array& x) { return apply(SKR_OP_ATAN, {x}); }
inline Computed sinh(const Array& x) { return apply(SKR_OP_SINH, {x}); }
inline Computed cosh(const Array& x) { return apply(SKR_OP_COSH, {x}); }
inline Computed tanh(const Array& x) { return apply(SKR_OP_TANH, {x}); }
inline Computed asinh(const Array& x) { return apply(SKR_OP_ASINH, {x}); }
inline Computed acosh(const Array& x) { return apply(SKR_OP_ACOSH, {x}); }
inline Computed atanh(const Array& x) { return apply(SKR_OP_ATANH, {x}); }
inline Computed erf(const Array& x) { return apply(SKR_OP_ERF, {x}); }
inline Computed erfc(const Array& x) { return apply(SKR_OP_ERFC, {x}); }
inline Computed conj(const Array& x) { return apply(SKR_OP_CONJ, {x}); }
inline Computed real(const Array& x) { return apply(SKR_OP_REAL, {x}); }
inline Computed imag(const Array& x) { return apply(SKR_OP_IMAG, {x}); }
inline Computed angle(const Array& x) { return apply(SKR_OP_ANGLE, {x}); }

/// Not `complex`, which would clash with std's under a using directive.
inline Computed make_complex(const Operand& re, const Operand& im) {
  return apply(SKR_OP_COMPLEX, {re, im});
}

inline Computed pow(const Operand& a, const Operand& b) { return apply(SKR_OP_POW, {a, b}); }
inline Computed minimum(const Operand& a, const Operand& b) {
  return apply(SKR_OP_MINIMUM, {a, b});
}
inline Computed maximum(const Operand& a, const Operand& b) {
  return apply(SKR_OP_MAXIMUM, {a, b});
}
inline Computed fmin(const Operand& a, const Operand& b) { return apply(SKR_OP_FMIN, {a, b}); }
inline Computed fmax(const Operand& a, const Operand& b) { return apply(SKR_OP_FMAX, {a, b}); }
inline Computed copysign(const Operand& a, const Operand& b) {
  return apply(SKR_OP_COPYSIGN, {a, b});
}
inline Computed hypot(const Operand& a, const Operand& b) { return apply(SKR_OP_HYPOT, {a, b}); }
inline Computed atan2(const Operand& a, const Operand& b) { return apply(SKR_OP_ATAN2, {a, b}); }

inline Computed clip(const Operand& x, const Operand& least, const Operand& most) {
  return apply(SKR_OP_CLIP, {x, least, most});
}

/// `a` where the condition is non-zero, and `b` elsewhere.
inline Computed select(const Array& condition, const Operand& a, const Operand& b) {
  return apply(SKR_OP_SELECT, {condition, a, b});
}

}  // namespace skerry

#endif
