#include "conversion/padding.h"

#include "base/errors.h"
#include "conversion/nested.h"

static VALUE padding = Qfalse;

typedef struct Attempt {
  VALUE list;
  const DType* dtype;
  Shape* shape;
} Attempt;

static VALUE pack_as_given(VALUE context) {
  const Attempt* attempt = (const Attempt*)context;  // NOLINT(performance-no-int-to-ptr)
  return pack_rectangular(attempt->list, attempt->dtype, attempt->shape);
}

static VALUE give_up(VALUE unused, VALUE error) {
  (void)unused;
  (void)error;
  return Qfalse;
}

VALUE pack_nested(VALUE list, const DType* dtype, Shape* shape) {
  if (RTEST(padding) && RB_TYPE_P(list, T_ARRAY)) {
    Attempt attempt = {list, dtype, shape};
    const VALUE packed = rb_rescue2(pack_as_given, (VALUE)&attempt, give_up, Qnil, shape_error,
                                    rb_eTypeError, (VALUE)0);
    if (RTEST(packed)) {
      return packed;
    }
    list = rb_funcall(padding, rb_intern("rectangular"), 2, list, dtype->ruby_class);
  }
  return pack_rectangular(list, dtype, shape);
}

VALUE fit_list(VALUE list, VALUE target) {
  return RTEST(padding) ? rb_funcall(padding, rb_intern("fit"), 2, list, target) : list;
}

static VALUE native_pad_with(VALUE native, VALUE module) {
  (void)native;
  padding = module;
  return Qnil;
}

void define_padding(VALUE native) {
  rb_global_variable(&padding);
  rb_define_singleton_method(native, "pad_with", native_pad_with, 1);
}
