/* Ruby's numbers as operands. Loops use the same few again and again, so recent ones are kept. */
#pragma once

#include "base/dtype.h"

/* A frozen array without dimensions that holds `number`. */
VALUE shared_scalar(const DType* dtype, VALUE number);

/* The same, but new and writable. */
VALUE new_scalar(VALUE ruby_class, const DType* dtype, Element element);

void prepare_scalars(void);
