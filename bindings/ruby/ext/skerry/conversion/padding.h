/* Under skerry/numo, Ruby Arrays that don't fit are handed to Skerry::Padding. */
#pragma once

#include "base/dtype.h"
#include "base/shape.h"

/* As pack_rectangular, but under skerry/numo it pads an Array that that refuses. */
VALUE pack_nested(VALUE list, const DType* dtype, Shape* shape);

/* What to store in `target` for a Ruby Array: itself, or under skerry/numo an array that fits. */
VALUE fit_list(VALUE list, VALUE target);

void define_padding(VALUE native);
