#include "kernels/kernel_argument.h"

#include <math.h>
#include <string.h>

NORETURN(static void refuse(VALUE error, VALUE kernel, const Parameter* parameter, VALUE given));

static void refuse(VALUE error, VALUE kernel, const Parameter* parameter, VALUE given) {
  const char* kind = "a value";
  if (parameter->kind == SKR_PARAMETER_INTEGER) {
    kind = "an integer or a pointer";
  } else if (parameter->kind == SKR_PARAMETER_FLOAT) {
    kind = "a float";
  }
  rb_raise(error, "parameter %d of %" PRIsVALUE " is %s of %d bytes, and can't take %" PRIsVALUE,
           parameter->index, kernel, kind, parameter->bytes, given);
}

/* A compiled kernel doesn't say whether a parameter has a sign, so either range will do. */
static bool store_integer(VALUE integer, int32_t width, void* bytes) {
  uint64_t magnitude = 0;
  const int sign =
      rb_integer_pack(integer, &magnitude, 1, sizeof magnitude, 0, INTEGER_PACK_NATIVE_BYTE_ORDER);
  const uint64_t most = UINT64_MAX >> (64 - 8 * width);
  const uint64_t bits = sign < 0 ? -magnitude : magnitude;
  memcpy(bytes, &bits, width);
  return sign >= -1 && sign <= 1 && magnitude <= (sign < 0 ? most / 2 + 1 : most);
}

static bool store_float(VALUE number, int32_t width, void* bytes) {
  const double wide = NUM2DBL(number);
  const float narrow = (float)wide;
  memcpy(bytes, width == 4 ? (const void*)&narrow : &wide, width);
  return !isinf(width == 4 ? narrow : wide) || (RB_FLOAT_TYPE_P(number) && isinf(wide));
}

/* As float2 and cuda::std::complex lie, and their forms in double. */
static bool store_parts(VALUE number, int32_t width, char* bytes) {
  const int32_t half = width / 2;
  return store_float(rb_complex_real(number), half, bytes) &&
         store_float(rb_complex_imag(number), half, bytes + half);
}

void value_for_kernel(VALUE kernel, const Parameter* parameter, VALUE value, void* bytes) {
  const int32_t width = parameter->bytes;
  if (RB_TYPE_P(value, T_STRING)) {
    if (RSTRING_LEN(value) != width) {
      refuse(rb_eArgError, kernel, parameter,
             rb_sprintf("a String of %ld bytes", RSTRING_LEN(value)));
    }
    memcpy(bytes, RSTRING_PTR(value), width);
    return;
  }

  const bool is_word = width == 4 || width == 8;
  const bool takes_integer = parameter->kind != SKR_PARAMETER_FLOAT && (is_word || width <= 2);
  const bool takes_float = parameter->kind != SKR_PARAMETER_INTEGER && is_word;
  const bool takes_complex =
      parameter->kind == SKR_PARAMETER_UNKNOWN && (width == 8 || width == 16);
  bool fits = false;
  if (takes_integer && RB_INTEGER_TYPE_P(value)) {
    fits = store_integer(value, width, bytes);
  } else if (takes_integer && (value == Qtrue || value == Qfalse)) {
    fits = store_integer(INT2FIX(value == Qtrue), width, bytes);
  } else if (takes_float && is_number(value)) {
    fits = store_float(value, width, bytes);
  } else if (takes_complex && RB_TYPE_P(value, T_COMPLEX)) {
    fits = store_parts(value, width, bytes);
  } else {
    refuse(rb_eTypeError, kernel, parameter, rb_sprintf("a %" PRIsVALUE, rb_obj_class(value)));
  }
  if (!fits) {
    refuse(rb_eRangeError, kernel, parameter, rb_inspect(value));
  }
}

NArray* array_for_kernel(VALUE* value, bool writable) {
  if (writable && RTEST(narray_of(*value)->selection)) {
    rb_raise(rb_eArgError,
             "a kernel can't write to a selection by index arrays or a mask: "
             "pass its read_only or its dup");
  }
  return narray_contents(value);
}
