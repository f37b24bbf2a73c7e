/* The methods that bring a whole array's elements into Ruby. */
#pragma once

#include <ruby.h>

void define_reading(VALUE narray);
