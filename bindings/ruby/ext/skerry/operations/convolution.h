/* NArray#correlate2d and #convolve2d, their separable forms, and the filters. */
#pragma once

#include <ruby.h>

void define_convolution(VALUE narray);
