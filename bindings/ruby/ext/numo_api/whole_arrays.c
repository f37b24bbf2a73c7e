/* The functions that make, describe and lend whole arrays. */
#include "abi.h"

static VALUE call(VALUE receiver, const char* name) {
  return rb_funcall(receiver, rb_intern(name), 0);
}

VALUE nary_new(VALUE type, int rank, size_t* extents) {
  const VALUE shape = list_of(rank, extents);
  return rb_class_new_instance(1, &shape, type);
}

NUMO_API VALUE nary_s_new_like(VALUE type, VALUE model) {
  return rb_funcall(type, rb_intern("new_like"), 1, model);
}

NUMO_API VALUE nary_dup(VALUE array) { return rb_obj_dup(array); }
NUMO_API VALUE nary_make_view(VALUE array) { return call(array, "view"); }
NUMO_API VALUE nary_flatten(VALUE array) { return call(array, "flatten"); }
NUMO_API VALUE nary_check_contiguous(VALUE array) { return call(array, "contiguous?"); }

VALUE nary_store(VALUE array, VALUE values) {
  return rb_funcall(array, rb_intern("store"), 1, values);
}

NUMO_API VALUE numo_na_upcast(VALUE left, VALUE right) {
  return left == right ? left : rb_funcall(left, rb_intern("upcast"), 1, right);
}

NUMO_API size_t nary_dtype_element_stride(VALUE type) {
  return NUM2SIZET(rb_const_get(type, rb_intern("CONTIGUOUS_STRIDE")));
}

unsigned nary_element_stride(VALUE array) { return header_of(array)->element_bytes; }

static char* pointer_to(VALUE array, bool writes) {
  (void)header_of(array);
  const VALUE flag = writes ? Qtrue : Qfalse;
  return address_of(rb_funcall(numo_api, rb_intern("pointer_loan"), 2, array, flag));
}

NUMO_API char* nary_get_pointer(VALUE array) { return pointer_to(array, !RB_OBJ_FROZEN(array)); }
NUMO_API char* nary_get_pointer_for_read(VALUE array) { return pointer_to(array, false); }
NUMO_API char* nary_get_pointer_for_write(VALUE array) { return pointer_to(array, true); }
NUMO_API char* nary_get_pointer_for_read_write(VALUE array) { return pointer_to(array, true); }

/* A pointer leads to a view's own first element, so gems that forget to add this are right too. */
NUMO_API size_t nary_get_offset(VALUE array) {
  (void)header_of(array);
  return 0;
}

/* It does nothing in Numo either: a loan ends when the gem's method returns. */
NUMO_API void na_release_lock(VALUE array) { (void)array; }
