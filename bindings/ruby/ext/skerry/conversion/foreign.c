#include "conversion/foreign.h"

static VALUE narray_class;

VALUE import_foreign(VALUE value) { return rb_funcall(narray_class, rb_intern("adopt"), 1, value); }

bool holds_objects(VALUE value) {
  return may_be_foreign(value) && RTEST(rb_obj_is_kind_of(value, narray_class));
}

void prepare_foreign(VALUE narray) { narray_class = narray; }
