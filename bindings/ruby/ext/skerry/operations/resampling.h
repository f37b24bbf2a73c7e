/* What the methods in resampling.rb call. */
#pragma once

#include <ruby.h>

void define_resampling(VALUE native);
