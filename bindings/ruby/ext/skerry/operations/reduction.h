/* Skerry::Native's functions along axes: reductions, running totals, sorting and matrix products.
 */
#pragma once

#include "base/dtype.h"

/* Whether every element of `array` is non-zero once it is cast to `dtype`. */
bool all_non_zero(const DType* dtype, VALUE array);

void define_reduction(VALUE native);
