/* The methods that tell an array's shape and place, evaluate it and hand it between streams. */
#pragma once

#include <ruby.h>

void define_properties(VALUE narray, VALUE native);
