/* Shapes, and their conversion to and from Ruby. */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

typedef struct Shape {
  int32_t rank;
  int64_t extents[SKR_MAX_RANK];
} Shape;

/* Raises if an array can't have so many dimensions. */
int32_t checked_rank(long rank);

/* From extents given one by one, or as one Array. */
void shape_from_ruby(int count, const VALUE* values, Shape* shape);

/* Axes, which may be negative, from an Array of Integers. */
void axes_from_ruby(VALUE list, Shape* axes);

VALUE shape_to_ruby(const Shape* shape);

/* The size of a dense array. Raises if it overflows. */
int64_t shape_bytes(const Shape* shape, int64_t element_bytes);
