#pragma once

// The table of elementwise operations. A row is
//
//   X(constant, name, arity, accepted types, result, cost)
//
// in the order of skr_op. Its body is `op_<name>` in portable/op_bodies.hpp, and for complex types
// in complex_bodies.hpp, which both back ends compile. The result has the Same type, or is Bool, or
// has the type of a Part, or of two parts Joined. `cost` is roughly how many additions it is worth,
// and decides what is recomputed.
// clang-format off
#define SKR_PUBLIC_OPS(X)                                     \
  X(COPY,          copy,          1, Any,      Same, 0)       \
  X(ADD,           add,           2, Numbers,  Same, 1)       \
  X(SUBTRACT,      subtract,      2, Numbers,  Same, 1)       \
  X(MULTIPLY,      multiply,      2, Numbers,  Same, 1)       \
  X(DIVIDE,        divide,        2, Numbers,  Same, 4)       \
  X(REMAINDER,     remainder,     2, Reals,    Same, 12)      \
  X(POW,           pow,           2, Numbers,  Same, 24)      \
  X(NEGATE,        negate,        1, Numbers,  Same, 1)       \
  X(ABS,           abs,           1, Numbers,  Part, 1)       \
  X(SQUARE,        square,        1, Numbers,  Same, 1)       \
  X(SIGN,          sign,          1, Numbers,  Same, 1)       \
  X(MINIMUM,       minimum,       2, Ordered,  Same, 1)       \
  X(MAXIMUM,       maximum,       2, Ordered,  Same, 1)       \
  X(FMIN,          fmin,          2, Ordered,  Same, 1)       \
  X(FMAX,          fmax,          2, Ordered,  Same, 1)       \
  X(CLIP,          clip,          3, Reals,    Same, 2)       \
  X(SELECT,        select,        3, Any,      Same, 1)       \
  X(EQUAL,         equal,         2, Any,      Bool, 1)       \
  X(NOT_EQUAL,     not_equal,     2, Any,      Bool, 1)       \
  X(LESS,          less,          2, Ordered,  Bool, 1)       \
  X(LESS_EQUAL,    less_equal,    2, Ordered,  Bool, 1)       \
  X(GREATER,       greater,       2, Ordered,  Bool, 1)       \
  X(GREATER_EQUAL, greater_equal, 2, Ordered,  Bool, 1)       \
  X(BIT_AND,       bit_and,       2, Bits,     Same, 1)       \
  X(BIT_OR,        bit_or,        2, Bits,     Same, 1)       \
  X(BIT_XOR,       bit_xor,       2, Bits,     Same, 1)       \
  X(BIT_NOT,       bit_not,       1, Bits,     Same, 1)       \
  X(SHIFT_LEFT,    shift_left,    2, Integers, Same, 1)       \
  X(SHIFT_RIGHT,   shift_right,   2, Integers, Same, 1)       \
  X(FLOOR,         floor,         1, Inexact,  Same, 1)       \
  X(CEIL,          ceil,          1, Inexact,  Same, 1)       \
  X(TRUNC,         trunc,         1, Inexact,  Same, 1)       \
  X(ROUND,         round,         1, Inexact,  Same, 2)       \
  X(RINT,          rint,          1, Inexact,  Same, 1)       \
  X(ISNAN,         isnan,         1, Inexact,  Bool, 1)       \
  X(ISINF,         isinf,         1, Inexact,  Bool, 1)       \
  X(ISFINITE,      isfinite,      1, Inexact,  Bool, 1)       \
  X(SIGNBIT,       signbit,       1, Floats,   Bool, 1)       \
  X(COPYSIGN,      copysign,      2, Floats,   Same, 1)       \
  X(SQRT,          sqrt,          1, Inexact,  Same, 4)       \
  X(CBRT,          cbrt,          1, Inexact,  Same, 12)      \
  X(HYPOT,         hypot,         2, Floats,   Same, 12)      \
  X(EXP,           exp,           1, Inexact,  Same, 10)      \
  X(EXP2,          exp2,          1, Inexact,  Same, 10)      \
  X(EXP10,         exp10,         1, Inexact,  Same, 10)      \
  X(EXPM1,         expm1,         1, Inexact,  Same, 12)      \
  X(LOG,           log,           1, Inexact,  Same, 12)      \
  X(LOG2,          log2,          1, Inexact,  Same, 12)      \
  X(LOG10,         log10,         1, Inexact,  Same, 12)      \
  X(LOG1P,         log1p,         1, Inexact,  Same, 12)      \
  X(SIN,           sin,           1, Inexact,  Same, 12)      \
  X(COS,           cos,           1, Inexact,  Same, 12)      \
  X(TAN,           tan,           1, Inexact,  Same, 16)      \
  X(ASIN,          asin,          1, Inexact,  Same, 16)      \
  X(ACOS,          acos,          1, Inexact,  Same, 16)      \
  X(ATAN,          atan,          1, Inexact,  Same, 16)      \
  X(ATAN2,         atan2,         2, Floats,   Same, 20)      \
  X(SINH,          sinh,          1, Inexact,  Same, 20)      \
  X(COSH,          cosh,          1, Inexact,  Same, 20)      \
  X(TANH,          tanh,          1, Inexact,  Same, 20)      \
  X(ASINH,         asinh,         1, Inexact,  Same, 24)      \
  X(ACOSH,         acosh,         1, Inexact,  Same, 24)      \
  X(ATANH,         atanh,         1, Inexact,  Same, 24)      \
  X(ERF,           erf,           1, Floats,   Same, 24)      \
  X(ERFC,          erfc,          1, Floats,   Same, 24)      \
  X(CONJ,          conj,          1, Numbers,  Same, 1)       \
  X(REAL,          real,          1, Inexact,  Part, 0)       \
  X(IMAG,          imag,          1, Inexact,  Part, 0)       \
  X(ANGLE,         angle,         1, Inexact,  Part, 20)      \
  X(COMPLEX,       complex,       2, Floats,   Joined, 0)

#define SKR_ALL_OPS(X)                                        \
  SKR_PUBLIC_OPS(X)                                           \
  X(RANDOM_BITS,   random_bits,   2, Words,    Same, 24)
// clang-format on
