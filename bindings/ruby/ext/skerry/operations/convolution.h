/* NArray#correlate2d and #convolve2d, their separable forms, Native.correlate and the filters. */
#pragma once

#include <ruby.h>

void define_convolution(VALUE narray, VALUE native);
