/* The keywords that convolutions and filters share. Each raises unless its value is a good one, and
 * takes Qundef for a keyword that wasn't given. */
#pragma once

#include <ruby.h>

#include "arrays/narray.h"

skr_mode mode_from_ruby(VALUE mode);
skr_method method_from_ruby(VALUE method);
skr_boundary boundary_from_ruby(VALUE boundary, skr_boundary usual);
double fill_from_ruby(VALUE fill);

/* The cost of giving each element of `image` a sum of `taps` products. */
Cost sliding_cost(NArray* image, double taps);
