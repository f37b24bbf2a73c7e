/* Fetches the few elements that `inspect` shows, however large the array is. */
#pragma once

#include <ruby.h>

void define_preview(VALUE narray);
