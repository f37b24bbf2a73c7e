/* Finds a module's kernels, and launches them. */
#pragma once

#include <ruby.h>

void define_launch(VALUE native);
