#include "arrays/mutation.h"

#include <string.h>

#include "arrays/exclusion.h"
#include "base/errors.h"

static bool can_hold(const NArray* target, const NArray* result) {
  return target->dtype == result->dtype && target->rank == result->rank &&
         memcmp(target->extents, result->extents, (size_t)target->rank * sizeof(int64_t)) == 0;
}

typedef struct Delivery {
  const Operation* operation;
  VALUE target;
  VALUE result;
} Delivery;

/* Whether the target could hold the result. */
static VALUE compute_and_store(VALUE argument) {
  Delivery* delivery = (Delivery*)argument;
  delivery->result = delivery->operation->compute(delivery->operation);
  if (!can_hold(narray_of(delivery->target), narray_of(delivery->result))) {
    return Qfalse;
  }
  VALUE stored = delivery->result;
  delivery->result = rb_funcall(delivery->target, rb_intern("store"), 1, stored);
  /* Nothing else refers to it, and until the next GC it would keep this version of the target. */
  NArray* spent = narray_of(stored);
  ignore_status(skr_array_release(spent->handle));
  spent->handle = 0;
  RB_GC_GUARD(stored);
  return Qtrue;
}

/* One operand is claimed at a time, so threads that name them in another order can't deadlock. */
VALUE deliver_to_marked(const Operation* operation) {
  Delivery delivery = {operation, Qnil, Qnil};
  for (int i = 0; i < operation->count; ++i) {
    delivery.target = operation->operands[i];
    if (is_marked(delivery.target) &&
        RTEST(exclusively(narray_of(delivery.target), compute_and_store, (VALUE)&delivery))) {
      break;
    }
  }
  return NIL_P(delivery.result) ? operation->compute(operation) : delivery.result;
}

static VALUE narray_is_inplace(VALUE self) {
  return narray_of(self)->marks & MARKED_INPLACE ? Qtrue : Qfalse;
}

static VALUE native_mark_inplace(VALUE native, VALUE array, VALUE mark) {
  (void)native;
  rb_check_frozen(array);
  narray_of(array)->marks = RTEST(mark) ? MARKED_INPLACE : 0;
  return array;
}

/* `donor` has the same type and size, and nothing else refers to it. It is left with the old handle
 * and extents, so a call that another thread has under way doesn't see them freed at once. */
static VALUE native_take_shape(VALUE native, VALUE array, VALUE donor) {
  (void)native;
  rb_check_frozen(array);
  narray_swap_shapes(narray_of(array), narray_of(donor));
  return array;
}

static VALUE check_writable(VALUE self) {
  narray_check_writable(self);
  return Qnil;
}

void define_mutation(VALUE narray, VALUE native) {
  rb_define_method(narray, "inplace?", narray_is_inplace, 0);
  rb_define_singleton_method(native, "mark_inplace", native_mark_inplace, 2);
  rb_define_singleton_method(native, "take_shape", native_take_shape, 2);
  rb_define_private_method(narray, "check_writable", check_writable, 0);
}
