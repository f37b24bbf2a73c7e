/* Operands that are arrays, but not of Skerry's own types: the real Numo's, and Numo::RObject. */
#pragma once

#include "arrays/narray.h"

/* Whether it could be one. */
static inline bool may_be_foreign(VALUE value) {
  return RB_TYPE_P(value, T_DATA) && !is_narray(value);
}

VALUE import_foreign(VALUE value);

/* A copy of one of the real Numo's arrays. Any other value stays as it is. */
static inline VALUE adopted(VALUE value) {
  return may_be_foreign(value) ? import_foreign(value) : value;
}

/* Whether it is an NArray whose elements are Ruby objects. */
bool holds_objects(VALUE value);

void prepare_foreign(VALUE narray);
