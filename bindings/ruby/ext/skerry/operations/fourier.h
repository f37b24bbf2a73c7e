/* What Skerry::FFT calls. */
#pragma once

#include <ruby.h>

void define_fourier(VALUE native);
