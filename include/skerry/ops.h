/* Elementwise operations. None traps or fails on a value; docs/operations.md defines each. */
#ifndef SKERRY_OPS_H
#define SKERRY_OPS_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t skr_op;
enum {
  SKR_OP_COPY = 0, /* with another dtype, a cast */
  SKR_OP_ADD,
  SKR_OP_SUBTRACT,
  SKR_OP_MULTIPLY,
  SKR_OP_DIVIDE,
  SKR_OP_REMAINDER,
  SKR_OP_POW,
  SKR_OP_NEGATE,
  SKR_OP_ABS,
  SKR_OP_SQUARE,
  SKR_OP_SIGN,
  SKR_OP_MINIMUM,
  SKR_OP_MAXIMUM,
  SKR_OP_FMIN,
  SKR_OP_FMAX,
  SKR_OP_CLIP,
  SKR_OP_SELECT,
  SKR_OP_EQUAL,
  SKR_OP_NOT_EQUAL,
  SKR_OP_LESS,
  SKR_OP_LESS_EQUAL,
  SKR_OP_GREATER,
  SKR_OP_GREATER_EQUAL,
  SKR_OP_BIT_AND,
  SKR_OP_BIT_OR,
  SKR_OP_BIT_XOR,
  SKR_OP_BIT_NOT,
  SKR_OP_SHIFT_LEFT,
  SKR_OP_SHIFT_RIGHT,
  SKR_OP_FLOOR,
  SKR_OP_CEIL,
  SKR_OP_TRUNC,
  SKR_OP_ROUND,
  SKR_OP_RINT,
  SKR_OP_ISNAN,
  SKR_OP_ISINF,
  SKR_OP_ISFINITE,
  SKR_OP_SIGNBIT,
  SKR_OP_COPYSIGN,
  SKR_OP_SQRT,
  SKR_OP_CBRT,
  SKR_OP_HYPOT,
  SKR_OP_EXP,
  SKR_OP_EXP2,
  SKR_OP_EXP10,
  SKR_OP_EXPM1,
  SKR_OP_LOG,
  SKR_OP_LOG2,
  SKR_OP_LOG10,
  SKR_OP_LOG1P,
  SKR_OP_SIN,
  SKR_OP_COS,
  SKR_OP_TAN,
  SKR_OP_ASIN,
  SKR_OP_ACOS,
  SKR_OP_ATAN,
  SKR_OP_ATAN2,
  SKR_OP_SINH,
  SKR_OP_COSH,
  SKR_OP_TANH,
  SKR_OP_ASINH,
  SKR_OP_ACOSH,
  SKR_OP_ATANH,
  SKR_OP_ERF,
  SKR_OP_ERFC,
  SKR_OP_CONJ,
  SKR_OP_REAL,
  SKR_OP_IMAG,
  SKR_OP_ANGLE,
  SKR_OP_COMPLEX /* from its two parts */
};

/* Broadcasts the operands together, casts them to `dtype` and applies `op`. The result has that
 * type, except that comparisons and tests give SKR_BOOL, SKR_OP_ABS, REAL, IMAG and ANGLE give its
 * real type, and SKR_OP_COMPLEX its complex one. SKR_OP_SELECT's first operand is cast to SKR_BOOL
 * instead. */
SKR_API skr_status skr_apply(skr_op op, int32_t count, const skr_array* operands, skr_dtype dtype,
                             skr_array* result);

/* skr_apply and then skr_assign to `target`, in one pass even over wrapped or borrowed memory. */
SKR_API skr_status skr_apply_into(skr_op op, int32_t count, const skr_array* operands,
                                  skr_dtype dtype, skr_array target);

/* A row of the table of operations, for bindings. Rows are numbered from 0 without gaps. */
typedef struct skr_op_info {
  int64_t size;
  const char* name; /* the constant's, in lower case: "add" */
  int32_t arity;
  int32_t gives_bool;
  uint64_t dtypes;       /* bit N is set if it accepts skr_dtype N, and that isn't complex */
  int32_t takes_complex; /* it accepts both complex types */
  int32_t gives_real;    /* of a complex type, it gives the type of a part */
  int32_t gives_complex;
  int32_t reserved;
} skr_op_info;

SKR_API skr_status skr_op_count(int32_t* count);
SKR_API skr_status skr_op_describe(skr_op op, skr_op_info* info);

#ifdef __cplusplus
}
#endif
#endif
