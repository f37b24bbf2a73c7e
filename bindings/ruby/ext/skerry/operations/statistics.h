/* Skerry::Native's functions for ranks, counts and distinct values. */
#pragma once

#include <ruby.h>

void define_statistics(VALUE native);
