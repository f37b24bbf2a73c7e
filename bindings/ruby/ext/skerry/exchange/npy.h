/* NumPy's .npy files. */
#pragma once

#include <ruby.h>

void define_npy(VALUE narray);
