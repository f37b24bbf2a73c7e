/* Native.gaussian_filter, box_filter and sobel_filter. */
#pragma once

#include <ruby.h>

void define_filters(VALUE native);
