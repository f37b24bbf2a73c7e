/* The Skerry module's own methods, which concern the whole library. */
#pragma once

#include <ruby.h>

void define_runtime(VALUE skerry);
