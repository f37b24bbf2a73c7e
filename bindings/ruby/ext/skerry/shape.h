/* Shapes, and their conversion to and from Ruby. */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

typedef struct Shape {
  int32_t rank;
  int64_t extents[SKR_MAX_RANK];
} Shape;

/* From extents given one by one, or as one Array. */
void shape_from_ruby(int count, const VALUE* values, Shape* shape);

VALUE shape_to_ruby(const Shape* shape);

/* The size of a dense array. Raises if it overflows. */
int64_t shape_bytes(const Shape* shape, int64_t element_bytes);
