#include "explanation.h"

#include "errors.h"
#include "narray.h"

static VALUE narray_explain(VALUE self) {
  const char* text = NULL;
  check_status(skr_explain(narray_contents(&self)->handle, &text));
  RB_GC_GUARD(self);
  return rb_utf8_str_new_cstr(text);
}

static VALUE run_block(VALUE unused) {
  (void)unused;
  const VALUE result = rb_yield_values(0);
  return is_narray(result) ? rb_funcall(result, rb_intern("eval"), 0) : Qnil;
}

static VALUE end_record(VALUE record) {
  const char* text = NULL;
  check_status(skr_explain_end(&text));
  return rb_str_cat_cstr(record, text);
}

static VALUE skerry_explain(VALUE self) {
  (void)self;
  rb_need_block();
  const VALUE record = rb_utf8_str_new(NULL, 0);
  check_status(skr_explain_begin());
  rb_ensure(run_block, Qnil, end_record, record);
  return record;
}

void define_explanation(VALUE skerry, VALUE narray) {
  rb_define_method(narray, "explain", narray_explain, 0);
  rb_define_singleton_method(skerry, "explain", skerry_explain, 0);
}
