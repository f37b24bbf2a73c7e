#include "arrays/explanation.h"

#include "arrays/narray.h"
#include "base/errors.h"

static VALUE narray_explain(VALUE self) {
  const char* text = NULL;
  check_status(skr_explain(narray_contents(&self)->handle, &text));
  RB_GC_GUARD(self);
  return rb_utf8_str_new_cstr(text);
}

/* A fiber-local: while Skerry.explain runs, the last array assigned and the storage it went to. */
static ID last_assignment;

void explanation_note_assignment(VALUE target, VALUE value) {
  const VALUE pair = rb_thread_local_aref(rb_thread_current(), last_assignment);
  if (!NIL_P(pair)) {
    const VALUE owner = narray_of(target)->owner;
    rb_ary_store(pair, 0, value);
    rb_ary_store(pair, 1, RTEST(owner) ? owner : target);
  }
}

static VALUE run_block(VALUE unused) {
  (void)unused;
  const VALUE pair = rb_thread_local_aset(rb_thread_current(), last_assignment, rb_ary_new());
  VALUE result = rb_yield_values(0);
  if (result == rb_ary_entry(pair, 0)) {
    result = rb_ary_entry(pair, 1);
  }
  return is_narray(result) ? rb_funcall(result, rb_intern("eval"), 0) : Qnil;
}

static VALUE end_record(VALUE record) {
  rb_thread_local_aset(rb_thread_current(), last_assignment, Qnil);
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
  last_assignment = rb_intern("skerry_last_assignment");
  rb_define_method(narray, "explain", narray_explain, 0);
  rb_define_singleton_method(skerry, "explain", skerry_explain, 0);
}
