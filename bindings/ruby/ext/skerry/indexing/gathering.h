/* Skerry::Native's functions that move elements between arrays. An axis of nil means flat. */
#pragma once

#include <ruby.h>

void define_gathering(VALUE native);
