/* The methods that make arrays from Ruby's values, and copies. */
#pragma once

#include "base/dtype.h"

/* `ruby_class.cast(value)`, where `dtype` is that class's. */
VALUE cast_to(VALUE ruby_class, const DType* dtype, VALUE value);

/* An array with a handle that holds `value`. Ruby's own values become `dtype`, and arrays keep
 * their type, which must be one that casts to `dtype`. The result is only for reading. */
VALUE to_operand(const DType* dtype, VALUE value);

void define_creation(VALUE narray);
