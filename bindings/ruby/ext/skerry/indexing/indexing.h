/* `[]`, `[]=` and `store`. Index arrays and masks are passed on to Skerry::Selection. */
#pragma once

#include <ruby.h>

void define_indexing(VALUE skerry, VALUE narray);
