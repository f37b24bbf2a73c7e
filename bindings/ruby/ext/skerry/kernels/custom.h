/* Elementwise functions from a line of CUDA C++. */
#pragma once

#include <ruby.h>

void define_custom(VALUE native);
