#include "operations/elementwise.h"

#include "arrays/mutation.h"
#include "arrays/narray.h"
#include "arrays/views.h"
#include "base/errors.h"
#include "conversion/creation.h"
#include "conversion/foreign.h"
#include "conversion/promotion.h"
#include "operations/reduction.h"

/* NArray's methods that have names of their own. The receiver is the first operand. */
static const struct {
  const char* name;
  skr_op op;
} operators[] = {
    {"+", SKR_OP_ADD},
    {"-", SKR_OP_SUBTRACT},
    {"*", SKR_OP_MULTIPLY},
    {"/", SKR_OP_DIVIDE},
    {"%", SKR_OP_REMAINDER},
    {"**", SKR_OP_POW},
    {"-@", SKR_OP_NEGATE},
    {"eq", SKR_OP_EQUAL},
    {"ne", SKR_OP_NOT_EQUAL},
    {"<", SKR_OP_LESS},
    {"<=", SKR_OP_LESS_EQUAL},
    {">", SKR_OP_GREATER},
    {">=", SKR_OP_GREATER_EQUAL},
    {"&", SKR_OP_BIT_AND},
    {"|", SKR_OP_BIT_OR},
    {"^", SKR_OP_BIT_XOR},
    {"~", SKR_OP_BIT_NOT},
    {"<<", SKR_OP_SHIFT_LEFT},
    {">>", SKR_OP_SHIFT_RIGHT},
};

/* Those that go by the library's names. So do NMath's functions: the rows from SKR_OP_SQRT on,
 * but for those that take complex numbers apart or put them together. */
static const skr_op methods[] = {
    SKR_OP_ABS,      SKR_OP_SQUARE,  SKR_OP_SIGN,     SKR_OP_FLOOR, SKR_OP_CEIL,
    SKR_OP_TRUNC,    SKR_OP_ROUND,   SKR_OP_RINT,     SKR_OP_ISNAN, SKR_OP_ISINF,
    SKR_OP_ISFINITE, SKR_OP_SIGNBIT, SKR_OP_COPYSIGN,
};

/* The library's table. */
static skr_op_info* op_rows;

/* All the methods share a few C functions, which find their op by the name they were defined as. */
static st_table* op_of_name;

enum { MAX_OPERANDS = 3 };

typedef struct Application {
  skr_op op;
  skr_dtype dtype;
  int count;
  skr_array handles[MAX_OPERANDS];
} Application;

static skr_status make_result(const void* context, skr_array* result) {
  const Application* call = context;
  return skr_apply(call->op, call->count, call->handles, call->dtype, result);
}

/* The size of the result, which broadcasting can make far larger than any operand. It is only an
 * estimate: the library checks the shapes. */
static int64_t result_bytes(const DType* dtype, int count, const NArray* const* arrays) {
  int64_t bytes = dtype->bytes;
  for (int32_t back = 1;; ++back) {
    int64_t extent = -1;
    for (int i = 0; i < count; ++i) {
      if (arrays[i]->rank >= back && (extent == -1 || extent == 1)) {
        extent = arrays[i]->extents[arrays[i]->rank - back];
      }
    }
    if (extent == -1) {
      return bytes;
    }
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      return INT64_MAX;
    }
  }
}

/* The library's integer division is total, and Ruby's raises. */
static void check_divisor(const DType* dtype, VALUE given, VALUE operand) {
  const bool is_safe =
      is_number(given) ? element_from_ruby(dtype, given).low != 0 : all_non_zero(dtype, operand);
  if (!is_safe) {
    rb_raise(rb_eZeroDivError, "the divisor %s 0 as %" PRIsVALUE,
             is_number(given) ? "is" : "has an element that is", dtype->ruby_class);
  }
}

static void check_defined(skr_op op, ID name, const DType* dtype) {
  const bool is_complex = dtype->kind == KIND_COMPLEX;
  if (is_complex ? op_rows[op].takes_complex != 0 : (op_rows[op].dtypes >> dtype->code & 1) != 0) {
    return;
  }
  const bool orders = (op >= SKR_OP_MINIMUM && op <= SKR_OP_CLIP) ||
                      (op >= SKR_OP_LESS && op <= SKR_OP_GREATER_EQUAL);
  rb_raise(rb_eTypeError, "`%" PRIsVALUE "` isn't defined for %" PRIsVALUE "%s", rb_id2str(name),
           dtype->ruby_class,
           is_complex && orders ? ", which has no order; use real, imag or abs" : "");
}

static VALUE apply(skr_op op, ID name, const DType* dtype, int count, const VALUE* values) {
  check_defined(op, name, dtype);
  Application call = {op, dtype->code, count, {0}};
  VALUE operands[MAX_OPERANDS] = {0};
  const NArray* arrays[MAX_OPERANDS];
  for (int i = 0; i < count; ++i) {
    operands[i] = to_operand(dtype, values[i]);
    arrays[i] = narray_of(operands[i]);
    call.handles[i] = arrays[i]->handle;
  }
  const int64_t bytes = result_bytes(dtype, count, arrays);
  const VALUE result = narray_make(Qnil, make_result, &call, (Cost){.bytes = bytes});
  const bool divides = count == 2 && (op == SKR_OP_DIVIDE || op == SKR_OP_REMAINDER);
  if (divides && is_integer_type(dtype) && bytes > 0) {
    check_divisor(dtype, values[1], operands[1]);
  }
  for (int i = 0; i < count; ++i) {
    RB_GC_GUARD(operands[i]);
  }
  return result;
}

static skr_op op_named(ID name) {
  st_data_t op = 0;
  if (!st_lookup(op_of_name, name, &op)) {
    rb_raise(skerry_error, "%" PRIsVALUE " names no operation", rb_id2str(name));
  }
  return (skr_op)op;
}

static VALUE compute_unary(const Operation* call) {
  return apply(op_named(call->name), call->name, narray_of(call->operands[0])->dtype, 1,
               call->operands);
}

static VALUE unary_method(VALUE self) {
  const ID name = rb_frame_this_func();
  if (is_integer_type(narray_of(self)->dtype)) {
    const skr_op op = op_named(name);
    if (op >= SKR_OP_FLOOR && op <= SKR_OP_RINT) {
      return slice_view(self, 0, NULL);
    }
  }
  return deliver((Operation){compute_unary, name, 1, &self});
}

static VALUE compute_binary(const Operation* call) {
  const skr_op op = op_named(call->name);
  const VALUE* values = call->operands;
  const DType* dtype = promote(2, values);
  if (op >= SKR_OP_BIT_AND && op <= SKR_OP_BIT_XOR &&
      narray_of(values[0])->dtype->kind == KIND_BIT) {
    dtype = dtype_of_code(SKR_BOOL);
  } else if (op == SKR_OP_POW && is_integer_type(dtype) && FIXNUM_P(values[1]) &&
             (FIX2LONG(values[1]) < 0 || FIX2LONG(values[1]) > INT8_MAX)) {
    /* The exponent mustn't wrap to the base's type. */
    const VALUE wide = apply(op, call->name, dtype_of_code(SKR_I64), 2, values);
    return cast_to(dtype->ruby_class, dtype, wide);
  }
  return apply(op, call->name, dtype, 2, values);
}

static VALUE binary_method(VALUE self, VALUE other) {
  other = adopted(other);
  if (may_be_foreign(other) && holds_objects(other)) {
    const VALUE objects = rb_funcall(rb_obj_class(other), rb_intern("cast"), 1, self);
    return rb_funcall(objects, rb_frame_this_func(), 1, other);
  }
  return deliver((Operation){compute_binary, rb_frame_this_func(), 2, (VALUE[]){self, other}});
}

static VALUE compute_math(const Operation* call) {
  const skr_op op = op_named(call->name);
  rb_check_arity(call->count, op_rows[op].arity, op_rows[op].arity);
  const DType* dtype = promote(call->count, call->operands);
  dtype = is_inexact_type(dtype) ? dtype : dtype_of_code(SKR_F64);
  return apply(op, call->name, dtype, call->count, call->operands);
}

static VALUE math_function(int argc, VALUE* argv, VALUE module) {
  (void)module;
  return deliver((Operation){compute_math, rb_frame_this_func(), argc, argv});
}

/* Native.apply(name, type, *operands), for any row of the library's table. */
static VALUE native_apply(int argc, VALUE* argv, VALUE native) {
  (void)native;
  rb_check_arity(argc, 3, 2 + MAX_OPERANDS);
  const ID name = rb_sym2id(argv[0]);
  const skr_op op = op_named(name);
  rb_check_arity(argc - 2, op_rows[op].arity, op_rows[op].arity);
  return apply(op, name, dtype_of_class(argv[1]), argc - 2, argv + 2);
}

static VALUE narray_coerce(VALUE self, VALUE other) {
  const DType* dtype = promote(2, (VALUE[]){other, self});
  return rb_assoc_new(is_element(dtype, other) ? to_operand(dtype, other)
                                               : cast_to(dtype->ruby_class, dtype, other),
                      self);
}

static void define_op_method(VALUE narray, const char* name, skr_op op) {
  st_insert(op_of_name, rb_intern(name), op);
  if (op_rows[op].arity == 1) {
    rb_define_method(narray, name, unary_method, 0);
  } else {
    rb_define_method(narray, name, binary_method, 1);
  }
}

void define_elementwise(VALUE skerry, VALUE narray, VALUE native) {
  int32_t count = 0;
  check_status(skr_op_count(&count));
  op_rows = ALLOC_N(skr_op_info, count);
  op_of_name = st_init_numtable();
  const VALUE math = rb_define_module_under(skerry, "NMath");
  for (skr_op op = 0; op < count; ++op) {
    op_rows[op].size = sizeof op_rows[op];
    check_status(skr_op_describe(op, &op_rows[op]));
    st_insert(op_of_name, rb_intern(op_rows[op].name), op);
    if (op >= SKR_OP_SQRT && (op < SKR_OP_CONJ || op > SKR_OP_COMPLEX)) {
      rb_define_singleton_method(math, op_rows[op].name, math_function, -1);
    }
  }
  for (size_t i = 0; i < sizeof operators / sizeof operators[0]; ++i) {
    define_op_method(narray, operators[i].name, operators[i].op);
  }
  for (size_t i = 0; i < sizeof methods / sizeof methods[0]; ++i) {
    define_op_method(narray, op_rows[methods[i]].name, methods[i]);
  }
  rb_define_method(narray, "coerce", narray_coerce, 1);
  rb_define_singleton_method(native, "apply", native_apply, -1);
}
