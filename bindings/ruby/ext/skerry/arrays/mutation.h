/* What changes an array object itself: its in-place mark, and its shape. */
#pragma once

#include "arrays/narray.h"

/* An operation's result, and what it is made from. */
typedef struct Operation {
  VALUE (*compute)(const struct Operation* operation);
  ID name;
  int count;
  const VALUE* operands;
} Operation;

/* Stores the result in the first operand that is marked in-place and has its type and shape, and
 * returns that operand. Without one it returns the result. */
VALUE deliver_to_marked(const Operation* operation);

static inline bool is_marked(VALUE operand) {
  return is_narray(operand) && (narray_of(operand)->marks & MARKED_INPLACE) != 0;
}

static inline VALUE deliver(Operation operation) {
  for (int i = 0; i < operation.count; ++i) {
    if (is_marked(operation.operands[i])) {
      return deliver_to_marked(&operation);
    }
  }
  return operation.compute(&operation);
}

void define_mutation(VALUE narray, VALUE native);
