/* Skerry::Native's function for the filters that pick by rank, and for morphology. */
#pragma once

#include <ruby.h>

void define_morphology(VALUE native);
