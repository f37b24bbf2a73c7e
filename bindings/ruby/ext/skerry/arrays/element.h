/* Reads and writes one element of an array that has a handle. `position` is row-major. */
#pragma once

#include "arrays/narray.h"

VALUE read_element(NArray* array, int64_t position);
void write_element(NArray* array, int64_t position, VALUE number);

/* As Numo gives a result: a Ruby number if the array has no dimensions, and otherwise the array. */
VALUE extract(VALUE array);
