/* What Skerry::Linalg calls. */
#pragma once

#include <ruby.h>

void define_linear_algebra(VALUE native);
