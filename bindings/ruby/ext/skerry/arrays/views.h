/* Views. One of a selection is a selection too, made by taking that view of its positions. */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

VALUE slice_view(VALUE array, int32_t count, const skr_slice* slices);

/* An Int64 array of the selection's shape: where each element is in the array that it picks from.
 */
VALUE selection_positions(VALUE array);

/* The elements of the selection `array` at `positions`, which were taken from its own. */
VALUE selection_narrow(VALUE array, VALUE positions);

void define_views(VALUE native);
