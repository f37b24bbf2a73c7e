#include "dtype.h"

#include <math.h>
#include <stdio.h>

/* Ruby substitutes its own, which spells infinity and NaN differently from Numo. */
#undef snprintf

/* A NaN's sign differs between devices and means nothing, so it isn't shown. */
static VALUE format_float(double value) {
  char text[32];
  (void)snprintf(text, sizeof text, "%g", isnan(value) ? fabs(value) : value);
  return rb_usascii_str_new_cstr(text);
}

static void store_f32(VALUE number, void* element) { *(float*)element = (float)NUM2DBL(number); }
static VALUE load_f32(const void* element) { return DBL2NUM(*(const float*)element); }
static VALUE format_f32(const void* element) { return format_float(*(const float*)element); }

static void store_f64(VALUE number, void* element) { *(double*)element = NUM2DBL(number); }
static VALUE load_f64(const void* element) { return DBL2NUM(*(const double*)element); }
static VALUE format_f64(const void* element) { return format_float(*(const double*)element); }

static DType dtypes[] = {
    {"DFloat", SKR_F64, sizeof(double), store_f64, load_f64, format_f64, Qnil},
    {"SFloat", SKR_F32, sizeof(float), store_f32, load_f32, format_f32, Qnil},
};
enum { DTYPE_COUNT = sizeof dtypes / sizeof dtypes[0] };

const DType* dtype_of_code(skr_dtype code) {
  for (int i = 0; i < DTYPE_COUNT; ++i) {
    if (dtypes[i].code == code) {
      return &dtypes[i];
    }
  }
  return NULL;
}

const DType* dtype_of_class(VALUE ruby_class) {
  for (int i = 0; i < DTYPE_COUNT; ++i) {
    if (RTEST(rb_class_inherited_p(ruby_class, dtypes[i].ruby_class))) {
      return &dtypes[i];
    }
  }
  rb_raise(rb_eTypeError, "%" PRIsVALUE " has no element type; use a class such as Skerry::DFloat",
           ruby_class);
}

bool is_number(VALUE value) {
  return RB_FLOAT_TYPE_P(value) || RB_INTEGER_TYPE_P(value) ||
         (!RB_TYPE_P(value, T_COMPLEX) && RTEST(rb_obj_is_kind_of(value, rb_cNumeric)));
}

void define_dtypes(VALUE skerry, VALUE narray, rb_alloc_func_t allocate) {
  for (int i = 0; i < DTYPE_COUNT; ++i) {
    dtypes[i].ruby_class = rb_define_class_under(skerry, dtypes[i].name, narray);
    rb_define_alloc_func(dtypes[i].ruby_class, allocate);
  }
}
