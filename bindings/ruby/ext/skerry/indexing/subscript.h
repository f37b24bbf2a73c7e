/* Turns the arguments of `[]` into slices. */
#pragma once

#include "arrays/narray.h"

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

/* Whether the argument is an Array of Integers that a slice of an axis this long also names. If so
 * it sets `slice`. */
bool is_evenly_stepped(VALUE argument, int64_t extent, skr_slice* slice);

/* Whether the argument stands for all the axes that the others leave. */
bool is_rest(VALUE argument);

/* The row-major position that small Integers name, or -1 if the arguments are anything else or are
 * out of range. It spares loops over elements the general parser. */
static inline int64_t plain_position(const NArray* array, int argc, const VALUE* argv) {
  if (argc != 1 && (argc != array->rank || argc == 0)) {
    return -1;
  }
  const int64_t* extents = argc == 1 ? &array->count : array->extents;
  int64_t position = 0;
  for (int i = 0; i < argc; ++i) {
    const int64_t index = FIXNUM_P(argv[i]) ? FIX2LONG(argv[i]) : extents[i];
    if (index >= extents[i] || index < -extents[i]) {
      return -1;
    }
    position = position * extents[i] + (index < 0 ? index + extents[i] : index);
  }
  return position;
}

/* The row-major position of the element that a subscript names. */
int64_t element_position(const NArray* array, const Subscript* subscript);

/* Takes an argument for each axis, or one number: a position in row-major order. */
void parse_subscript(const NArray* array, int argc, const VALUE* argv, Subscript* subscript);
