/* A native gem that imports WANTED, a function that Skerry lacks. With AT_ONCE it calls that while
 * it loads. */
#include <ruby.h>

VALUE WANTED(VALUE array);

static VALUE call(VALUE self, VALUE array) {
  (void)self;
  return WANTED(array);
}

RUBY_FUNC_EXPORTED void ENTRY(void) {
#ifdef AT_ONCE
  WANTED(Qnil);
#endif
  rb_define_singleton_method(rb_define_module("Needy"), "call", call, 1);
}
