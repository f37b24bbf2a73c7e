#include "mutation.h"

#include <string.h>

#include "errors.h"

static bool can_hold(const NArray* target, const NArray* result) {
  return target->dtype == result->dtype && target->rank == result->rank &&
         memcmp(narray_extents(target), narray_extents(result),
                (size_t)target->rank * sizeof(int64_t)) == 0;
}

VALUE store_in_marked(VALUE result, int count, const VALUE* operands) {
  for (int i = 0; i < count; ++i) {
    if (is_narray(operands[i]) && narray_of(operands[i])->inplace &&
        can_hold(narray_of(operands[i]), narray_of(result))) {
      return rb_funcall(operands[i], rb_intern("store"), 1, result);
    }
  }
  return result;
}

static VALUE narray_is_inplace(VALUE self) { return narray_of(self)->inplace ? Qtrue : Qfalse; }

static VALUE native_mark_inplace(VALUE native, VALUE array, VALUE mark) {
  (void)native;
  rb_check_frozen(array);
  narray_of(array)->inplace = RTEST(mark);
  return array;
}

/* `donor` has the same type and size, and nothing else refers to it. It is left with the old handle
 * and extents, so a call that another thread has under way doesn't see them freed at once. */
static VALUE native_take_shape(VALUE native, VALUE array, VALUE donor) {
  (void)native;
  rb_check_frozen(array);
  NArray* ours = narray_of(array);
  NArray* theirs = narray_of(donor);
  const NArray old = *ours;
  ours->handle = theirs->handle;
  ours->rank = theirs->rank;
  ours->extents = theirs->extents;
  theirs->handle = old.handle;
  theirs->rank = old.rank;
  theirs->extents = old.extents;
  return array;
}

/* In elements; nil for a selection. */
static VALUE native_strides(VALUE native, VALUE value) {
  (void)native;
  const NArray* array = narray_of(value);
  if (RTEST(array->selection)) {
    return Qnil;
  }
  skr_array_info info = {.size = sizeof info};
  check_status(skr_array_describe(array->handle, &info));
  Shape strides = {.rank = info.rank};
  MEMCPY(strides.extents, info.strides, int64_t, info.rank);
  return shape_to_ruby(&strides);
}

void define_mutation(VALUE narray, VALUE native) {
  rb_define_method(narray, "inplace?", narray_is_inplace, 0);
  rb_define_singleton_method(native, "mark_inplace", native_mark_inplace, 2);
  rb_define_singleton_method(native, "take_shape", native_take_shape, 2);
  rb_define_singleton_method(native, "strides", native_strides, 1);
}
