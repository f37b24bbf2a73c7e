/* The loop of NArray#bincount, which runs on the host. */
#pragma once

#include <ruby.h>

void define_tally(VALUE native);
