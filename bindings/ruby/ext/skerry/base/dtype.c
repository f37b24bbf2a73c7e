#include "base/dtype.h"

#include <math.h>
#include <string.h>

#include "base/errors.h"

#define DTYPE(name, code, kind, bytes) [code] = {name, code, kind, bytes, Qnil}
static DType dtypes[] = {
    DTYPE("Bit", SKR_BOOL, KIND_BIT, 1),           DTYPE("Int8", SKR_I8, KIND_SIGNED, 1),
    DTYPE("Int16", SKR_I16, KIND_SIGNED, 2),       DTYPE("Int32", SKR_I32, KIND_SIGNED, 4),
    DTYPE("Int64", SKR_I64, KIND_SIGNED, 8),       DTYPE("UInt8", SKR_U8, KIND_UNSIGNED, 1),
    DTYPE("UInt16", SKR_U16, KIND_UNSIGNED, 2),    DTYPE("UInt32", SKR_U32, KIND_UNSIGNED, 4),
    DTYPE("UInt64", SKR_U64, KIND_UNSIGNED, 8),    DTYPE("SFloat", SKR_F32, KIND_FLOAT, 4),
    DTYPE("DFloat", SKR_F64, KIND_FLOAT, 8),       DTYPE("SComplex", SKR_CF32, KIND_COMPLEX, 8),
    DTYPE("DComplex", SKR_CF64, KIND_COMPLEX, 16),
};
#undef DTYPE
enum { DTYPE_COUNT = sizeof dtypes / sizeof dtypes[0] };

const DType* dtype_of_code(skr_dtype code) {
  return code >= 0 && code < DTYPE_COUNT ? &dtypes[code] : NULL;
}

const DType* dtype_of_class(VALUE ruby_class) {
  Check_Type(ruby_class, T_CLASS);
  for (VALUE heir = ruby_class; !NIL_P(heir); heir = rb_class_superclass(heir)) {
    for (int i = DTYPE_COUNT - 1; i >= 0; --i) {
      if (heir == dtypes[i].ruby_class) {
        return &dtypes[i];
      }
    }
  }
  rb_raise(rb_eTypeError, "%" PRIsVALUE " has no element type; use a class such as Skerry::DFloat",
           ruby_class);
}

const DType* real_type_of(const DType* dtype) {
  if (dtype->kind != KIND_COMPLEX) {
    return dtype;
  }
  return &dtypes[dtype->code == SKR_CF32 ? SKR_F32 : SKR_F64];
}

const DType* complex_type_of(const DType* dtype) {
  return &dtypes[real_type_of(dtype)->code == SKR_F32 ? SKR_CF32 : SKR_CF64];
}

void check_cast(const DType* from, const DType* to) {
  if (from->kind == KIND_COMPLEX && to->kind != KIND_COMPLEX && to->kind != KIND_BIT) {
    rb_raise(cast_error,
             "casting %" PRIsVALUE " to %" PRIsVALUE
             " would drop the imaginary parts; use real, imag or abs",
             from->ruby_class, to->ruby_class);
  }
}

bool is_number(VALUE value) {
  return RB_FLOAT_TYPE_P(value) || RB_INTEGER_TYPE_P(value) ||
         (!RB_TYPE_P(value, T_COMPLEX) && RTEST(rb_obj_is_kind_of(value, rb_cNumeric)));
}

/* As in Numo, a value must fit C's int or long, or their unsigned forms, and then wraps. */
static uint64_t integer_bits(const DType* dtype, VALUE number) {
  const int unused_bits = dtype->bytes == 8 ? 0 : 32;
  const uint64_t signed_most = (uint64_t)INT64_MAX >> unused_bits;
  const int64_t least = -(int64_t)signed_most - 1;
  const uint64_t most = dtype->kind == KIND_SIGNED ? signed_most : UINT64_MAX >> unused_bits;

  if (!RB_FLOAT_TYPE_P(number) || isfinite(RFLOAT_VALUE(number))) {
    const VALUE integer = FIXNUM_P(number) ? number : rb_to_int(number);
    if (FIXNUM_P(integer)) {
      const long value = FIX2LONG(integer);
      if (value < 0 ? value >= least : (uint64_t)value <= most) {
        return (uint64_t)value;
      }
    } else if (RTEST(rb_funcall(integer, rb_intern("between?"), 2, LL2NUM(least), ULL2NUM(most)))) {
      uint64_t bits = 0;
      rb_integer_pack(integer, &bits, 1, sizeof bits, 0,
                      INTEGER_PACK_2COMP | INTEGER_PACK_LITTLE_ENDIAN);
      return bits;
    }
  }
  rb_raise(rb_eRangeError, "%+" PRIsVALUE " is out of range for %" PRIsVALUE, number,
           dtype->ruby_class);
}

static Element complex_bits(const DType* dtype, VALUE value) {
  const bool has_parts = RB_TYPE_P(value, T_COMPLEX);
  const double wide[] = {NUM2DBL(has_parts ? rb_complex_real(value) : value),
                         has_parts ? NUM2DBL(rb_complex_imag(value)) : 0};
  const float narrow[] = {(float)wide[0], (float)wide[1]};
  Element element = {0};
  memcpy(&element, dtype->code == SKR_CF32 ? (const void*)narrow : wide, (size_t)dtype->bytes);
  return element;
}

Element element_from_ruby(const DType* dtype, VALUE value) {
  if (!is_element(dtype, value)) {
    rb_raise(rb_eTypeError, "an element of a %" PRIsVALUE " must be %s, not %" PRIsVALUE,
             dtype->ruby_class, element_noun(dtype), rb_obj_class(value));
  }
  Element element = {0};
  if (dtype->code == SKR_F64) {
    const double number = NUM2DBL(value);
    memcpy(&element, &number, sizeof number);
  } else if (dtype->code == SKR_F32) {
    const float number = (float)NUM2DBL(value);
    memcpy(&element, &number, sizeof number);
  } else if (dtype->kind == KIND_COMPLEX) {
    element = complex_bits(dtype, value);
  } else if (dtype->code == SKR_BOOL) {
    element.low = value == Qtrue || (value != Qfalse && NUM2DBL(value) != 0);
  } else {
    element.low = integer_bits(dtype, value) & (UINT64_MAX >> (64 - 8 * dtype->bytes));
  }
  return element;
}

VALUE element_to_ruby(const DType* dtype, const void* element) {
#define LOAD(type, convert)                \
  {                                        \
    type value;                            \
    memcpy(&value, element, sizeof value); \
    return convert(value);                 \
  }
#define LOAD_PARTS(type)                           \
  {                                                \
    type parts[2];                                 \
    memcpy(parts, element, sizeof parts);          \
    return rb_dbl_complex_new(parts[0], parts[1]); \
  }
  switch (dtype->code) {
    case SKR_CF64: LOAD_PARTS(double)
    case SKR_CF32: LOAD_PARTS(float)
    case SKR_F64: LOAD(double, DBL2NUM)
    case SKR_F32: LOAD(float, DBL2NUM)
    case SKR_I8: LOAD(int8_t, LL2NUM)
    case SKR_I16: LOAD(int16_t, LL2NUM)
    case SKR_I32: LOAD(int32_t, LL2NUM)
    case SKR_I64: LOAD(int64_t, LL2NUM)
    case SKR_U16: LOAD(uint16_t, ULL2NUM)
    case SKR_U32: LOAD(uint32_t, ULL2NUM)
    case SKR_U64: LOAD(uint64_t, ULL2NUM)
    default: LOAD(uint8_t, ULL2NUM)
  }
#undef LOAD_PARTS
#undef LOAD
}

void define_dtypes(VALUE skerry, VALUE narray, rb_alloc_func_t allocate) {
  for (int i = 0; i < DTYPE_COUNT; ++i) {
    dtypes[i].ruby_class = rb_define_class_under(skerry, dtypes[i].name, narray);
    rb_define_alloc_func(dtypes[i].ruby_class, allocate);
  }
}
