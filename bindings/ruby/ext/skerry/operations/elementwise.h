/* The operators, the other elementwise methods, and Skerry::NMath. */
#pragma once

#include <ruby.h>

void define_elementwise(VALUE skerry, VALUE narray, VALUE native);
