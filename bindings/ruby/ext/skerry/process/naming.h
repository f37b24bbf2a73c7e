/* Lets skerry/numo give the classes Numo's names. */
#pragma once

#include <ruby.h>

void define_naming(VALUE native);
