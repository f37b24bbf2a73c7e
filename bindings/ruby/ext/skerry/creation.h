/* The methods that make arrays from Ruby's values, and copies. */
#pragma once

#include "dtype.h"

/* `ruby_class.cast(value)`, where `dtype` is that class's. */
VALUE cast_to(VALUE ruby_class, const DType* dtype, VALUE value);

void define_creation(VALUE narray);
