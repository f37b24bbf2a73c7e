/* Turns the arguments of `[]` into slices. */
#pragma once

#include "narray.h"

typedef struct Subscript {
  int32_t count;
  skr_slice slices[2 * SKR_MAX_RANK];
  bool is_element; /* the slices are one SKR_SLICE_INDEX for each axis */
  /* nil, or a Hash from axes of the sliced array to the index arrays and masks given for them.
   * Those axes are left whole. */
  VALUE lists;
} Subscript;

/* Whether the argument is an index array or a mask. */
static inline bool is_index_list(VALUE argument) {
  return RB_TYPE_P(argument, T_ARRAY) || is_narray(argument);
}

/* Whether the argument stands for all the axes that the others leave. */
bool is_rest(VALUE argument);

/* Takes an argument for each axis, or one number: a position in row-major order. */
void parse_subscript(const NArray* array, int argc, const VALUE* argv, Subscript* subscript);
