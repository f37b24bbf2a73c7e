/* NArray#explain and Skerry.explain. */
#pragma once

#include <ruby.h>

void define_explanation(VALUE skerry, VALUE narray);
