/* Ruby's values as the arguments of a user's kernel. */
#pragma once

#include "arrays/narray.h"

typedef struct Parameter {
  int32_t bytes;
  skr_parameter_kind kind;
  int index;
} Parameter;

/* Writes a number, a boolean or a String's bytes as the parameter takes it. `kernel` is the name
 * for messages. */
void value_for_kernel(VALUE kernel, const Parameter* parameter, VALUE value, void* bytes);

/* Whether a kernel may write to the array: it is neither frozen, a view of a frozen array, nor a
 * broadcast. */
static inline bool kernel_may_write(VALUE value) {
  const NArray* array = narray_of(value);
  return !RB_OBJ_FROZEN(value) && !(RTEST(array->owner) && RB_OBJ_FROZEN(array->owner)) &&
         !array->repeats;
}

/* As narray_contents, but raises for a selection that is to be written to. */
NArray* array_for_kernel(VALUE* value, bool writable);
