/* Skerry::Native's functions for connected regions, distances and the measures of labels. */
#pragma once

#include <ruby.h>

void define_regions(VALUE native);
