/* Numo's rules for the type of a result. */
#pragma once

#include "base/dtype.h"

/* The type in which to compute on `values`, which may be arrays, Ruby numbers and Ruby Arrays. */
const DType* promote(int count, const VALUE* values);

void define_promotion(VALUE native);
