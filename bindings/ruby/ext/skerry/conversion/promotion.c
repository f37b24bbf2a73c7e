#include "conversion/promotion.h"

#include "arrays/narray.h"
#include "conversion/foreign.h"
#include "conversion/nested.h"

/* Unlike NumPy's, the result may be too narrow for the unsigned operand's values. */
static const DType* promote_mixed_signs(const DType* with_sign, const DType* without) {
  if (without->bytes <= with_sign->bytes) {
    return with_sign;
  }
  const int64_t bytes = with_sign->bytes == 1 ? 2 * without->bytes : without->bytes;
  return dtype_of_code(bytes == 4 ? SKR_I32 : SKR_I64);
}

static const DType* promote_pair(const DType* left, const DType* right) {
  if (left->kind == right->kind) {
    return right->bytes > left->bytes ? right : left;
  }
  if (left->kind == KIND_COMPLEX || right->kind == KIND_COMPLEX) {
    return complex_type_of(promote_pair(real_type_of(left), real_type_of(right)));
  }
  if (left->kind == KIND_FLOAT || right->kind == KIND_BIT) {
    return left;
  }
  if (right->kind == KIND_FLOAT || left->kind == KIND_BIT) {
    return right;
  }
  return left->kind == KIND_SIGNED ? promote_mixed_signs(left, right)
                                   : promote_mixed_signs(right, left);
}

/* Ruby's own values take the type of the arrays beside them, except that a number with a fraction
 * makes integers DFloat, and a Complex makes any type complex. Without an array, Integers are Int32
 * and anything else is DFloat. */
const DType* promote(int count, const VALUE* values) {
  const DType* result = NULL;
  bool has_fraction = false;
  bool has_complex = false;
  bool only_integers = true;
  for (int i = 0; i < count; ++i) {
    const VALUE value = adopted(values[i]);
    if (is_narray(value)) {
      const DType* dtype = narray_of(value)->dtype;
      result = result == NULL ? dtype : promote_pair(result, dtype);
    } else if (!RB_INTEGER_TYPE_P(value)) {
      has_fraction |= is_number(value);
      has_complex |= !RB_SPECIAL_CONST_P(value) && holds_complex(value);
      only_integers = false;
    }
  }
  if (result == NULL) {
    result = dtype_of_code(only_integers ? SKR_I32 : SKR_F64);
  } else if (has_fraction && !is_inexact_type(result)) {
    result = dtype_of_code(SKR_F64);
  }
  return has_complex ? complex_type_of(result) : result;
}

static VALUE native_promote(VALUE native, VALUE values) {
  (void)native;
  Check_Type(values, T_ARRAY);
  const int count = RARRAY_LENINT(values);
  VALUE buffer = 0;
  VALUE* copies = ALLOCV_N(VALUE, buffer, count);
  for (int i = 0; i < count; ++i) {
    copies[i] = RARRAY_AREF(values, i);
    if (holds_objects(copies[i])) {
      return rb_obj_class(copies[i]);
    }
  }
  const DType* dtype = promote(count, copies);
  ALLOCV_END(buffer);
  return dtype->ruby_class;
}

static VALUE native_promote_types(VALUE native, VALUE left, VALUE right) {
  (void)native;
  return promote_pair(dtype_of_class(left), dtype_of_class(right))->ruby_class;
}

void define_promotion(VALUE native) {
  rb_define_singleton_method(native, "promote_types", native_promote_types, 2);
  rb_define_singleton_method(native, "promote", native_promote, 1);
}
