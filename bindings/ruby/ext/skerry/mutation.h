/* What changes an array object itself: its in-place mark, and its shape. */
#pragma once

#include "narray.h"

/* Stores `result` in the first operand that is marked in-place and has its type and shape, and
 * returns that operand. Without one it returns `result`. */
VALUE store_in_marked(VALUE result, int count, const VALUE* operands);

static inline VALUE deliver(VALUE result, int count, const VALUE* operands) {
  for (int i = 0; i < count; ++i) {
    if (is_narray(operands[i]) && narray_of(operands[i])->inplace) {
      return store_in_marked(result, count, operands);
    }
  }
  return result;
}

void define_mutation(VALUE narray, VALUE native);
