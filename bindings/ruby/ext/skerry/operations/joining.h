/* Skerry::Native's functions that put an array together from parts. */
#pragma once

#include <ruby.h>

void define_joining(VALUE native);
