/* NArray#correlate2d and #convolve2d. */
#pragma once

#include <ruby.h>

void define_convolution(VALUE narray);
