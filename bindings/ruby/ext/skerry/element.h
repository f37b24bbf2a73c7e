/* Reads and writes one element of an array that has a handle. `index` has an SKR_SLICE_INDEX for
 * each of its axes. */
#pragma once

#include "narray.h"

VALUE read_element(NArray* array, const skr_slice* index);
void write_element(NArray* array, const skr_slice* index, VALUE number);

/* As Numo gives a result: a Ruby number if the array has no dimensions, and otherwise the array. */
VALUE extract(VALUE array);
