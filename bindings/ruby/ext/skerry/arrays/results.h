/* Calls that give several arrays, or one whose layout the library chooses. */
#pragma once

#include "arrays/narray.h"

enum { MOST_RESULTS = 4 };

/* A new handle to the same elements, since an NArray that isn't a view must be row-major. It is a
 * copy if need be. */
skr_status share_row_major(skr_array array, skr_array* result);

/* An Array of `count` objects that own what `maker` puts in its `count` results, with nil for each
 * that it leaves 0. */
VALUE narray_make_several(int count, Maker maker, const void* context, Cost cost);

/* The handle of an array, or 0 for nil. It adds to `cost`, and the caller keeps `*value` alive. */
skr_array optional_operand(VALUE* value, Cost* cost);
