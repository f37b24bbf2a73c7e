/* The axes of a gem's reduction, as an Integer with a bit for each. 0 stands for all of them. */
#include "abi.h"

bool nary_test_reduce(VALUE axes, int axis) {
  return RTEST(axes) && (axes == INT2FIX(0) || (NUM2ULL(axes) >> axis & 1) != 0);
}

static bool is_set(VALUE option) { return option != Qundef && RTEST(option); }

/* `options` are the values of axis: and keepdims:, or Qundef. */
NUMO_API VALUE nary_reduce_options(VALUE axes, const VALUE* options, int count, VALUE* arrays,
                                   Function* function) {
  if (function != NULL && is_set(options[1])) {
    function->flags |= KEEPS_AXES;
  }
  return rb_funcall(numo_api, rb_intern("axis_bits"), 3, rb_ary_new_from_values(count, arrays),
                    NIL_P(axes) ? rb_ary_new() : axes, is_set(options[0]) ? options[0] : Qnil);
}

NUMO_API VALUE nary_reduce_dimension(int argc, VALUE* argv, int count, VALUE* arrays,
                                     Function* function, void (*body_for_nan)(Loop*)) {
  VALUE axes = Qnil;
  VALUE keywords = Qnil;
  rb_scan_args(argc, argv, "*:", &axes, &keywords);
  const ID names[] = {rb_intern("axis"), rb_intern("keepdims"), rb_intern("nan")};
  VALUE options[] = {Qundef, Qundef, Qundef};
  rb_get_kwargs(keywords, names, 0, 3, options);
  if (function != NULL && body_for_nan != NULL && is_set(options[2])) {
    function->body = body_for_nan;
  }
  return nary_reduce_options(axes, options, count, arrays, function);
}
