#include "indexing/subscript.h"

#include <math.h>

#include "conversion/nested.h"

#define IS_SYMBOL(argument, name) ((argument) == ID2SYM(rb_intern(name)))

bool is_rest(VALUE argument) {
  return argument == Qfalse ||
         (SYMBOL_P(argument) && (IS_SYMBOL(argument, "rest") || IS_SYMBOL(argument, "~")));
}

static bool is_new_axis(VALUE argument) {
  return SYMBOL_P(argument) && (IS_SYMBOL(argument, "new") || IS_SYMBOL(argument, "-"));
}

static bool is_whole_axis(VALUE argument) {
  return argument == Qtrue || NIL_P(argument) ||
         (SYMBOL_P(argument) && (IS_SYMBOL(argument, "all") || IS_SYMBOL(argument, "*")));
}

/* Counts a negative number from the end. One too large for any axis stays so. */
static int64_t position_in(int64_t extent, VALUE number) {
  const VALUE integer = FIXNUM_P(number) ? number : rb_to_int(number);
  if (!FIXNUM_P(integer)) {
    return FIXNUM_MAX;
  }
  const int64_t position = FIX2LONG(integer);
  return position < 0 ? position + extent : position;
}

static skr_slice parse_index(const NArray* array, int32_t axis, VALUE number) {
  const int64_t extent = array->extents[axis];
  const int64_t position = position_in(extent, number);
  if (position < 0 || position >= extent) {
    rb_raise(rb_eIndexError,
             "index %+" PRIsVALUE " is out of range for axis %d of shape %+" PRIsVALUE, number,
             axis, narray_ruby_shape(array));
  }
  return (skr_slice){SKR_SLICE_INDEX, position, 1, 1};
}

/* 0 if it isn't a whole number. */
static int64_t whole_step(VALUE step) {
  if (FIXNUM_P(step)) {
    return FIX2LONG(step);
  }
  const double number = NUM2DBL(step);
  return fabs(number) < 0x1p62 && number == trunc(number) ? (int64_t)number : 0;
}

/* A range may be empty, and may then start just past the end. */
static skr_slice parse_range(const NArray* array, int32_t axis, VALUE range) {
  rb_arithmetic_sequence_components_t parts;
  (void)rb_arithmetic_sequence_extract(range, &parts);
  const int64_t extent = array->extents[axis];
  const int64_t step = whole_step(parts.step);
  if (step == 0) {
    rb_raise(rb_eArgError, "the step of %+" PRIsVALUE " must be a whole number other than 0",
             range);
  }
  const int64_t direction = step > 0 ? 1 : -1;
  int64_t first = step > 0 ? 0 : extent - 1;
  int64_t last = step > 0 ? extent - 1 : 0;
  bool fits = true;
  if (!NIL_P(parts.begin)) {
    first = position_in(extent, parts.begin);
    fits = first >= 0 && first < extent + (step > 0);
  }
  if (!NIL_P(parts.end)) {
    last = position_in(extent, parts.end) - (parts.exclude_end ? direction : 0);
    fits &= step > 0 ? last >= -1 && last < extent : last >= 0 && last <= extent;
  }
  if (!fits) {
    rb_raise(rb_eRangeError, "%+" PRIsVALUE " is out of range for axis %d of shape %+" PRIsVALUE,
             range, axis, narray_ruby_shape(array));
  }
  const int64_t count = (last - first) * direction < 0 ? 0 : (last - first) / step + 1;
  return (skr_slice){SKR_SLICE_RANGE, count > 0 ? first : 0, count, count > 1 ? step : 1};
}

bool is_evenly_stepped(VALUE argument, int64_t extent, skr_slice* slice) {
  const long count = RB_TYPE_P(argument, T_ARRAY) ? RARRAY_LEN(argument) : 0;
  int64_t first = 0;
  int64_t step = 1;
  for (long i = 0; i < count; ++i) {
    const VALUE index = RARRAY_AREF(argument, i);
    const int64_t position = FIXNUM_P(index) ? position_in(extent, index) : -1;
    first = i == 0 ? position : first;
    step = i == 1 ? position - first : step;
    if (position < 0 || position >= extent || step == 0 || position != first + i * step) {
      return false;
    }
  }
  *slice = (skr_slice){SKR_SLICE_RANGE, first, count, step};
  return count > 0;
}

static skr_slice parse_axis(const NArray* array, int32_t axis, VALUE argument) {
  if (is_whole_axis(argument) || is_index_list(argument)) {
    return (skr_slice){.kind = SKR_SLICE_ALL};
  }
  if (is_sequence(argument)) {
    return parse_range(array, axis, argument);
  }
  if (is_number(argument)) {
    return parse_index(array, axis, argument);
  }
  if (IS_SYMBOL(argument, "reverse")) {
    const int64_t extent = array->extents[axis];
    return (skr_slice){SKR_SLICE_RANGE, extent - 1, extent, -1};
  }
  const VALUE range = rb_funcall(array->dtype->ruby_class, rb_intern("range_behind"), 1, argument);
  if (!NIL_P(range)) {
    return parse_range(array, axis, range);
  }
  rb_raise(rb_eIndexError, "%+" PRIsVALUE " is not an index", argument);
}

static void parse_flat_index(const NArray* array, VALUE number, Subscript* subscript) {
  int64_t position = position_in(array->count, number);
  if (position < 0 || position >= array->count) {
    rb_raise(rb_eIndexError, "index %+" PRIsVALUE " is out of range for shape %+" PRIsVALUE, number,
             narray_ruby_shape(array));
  }
  const int64_t* extents = array->extents;
  for (int32_t axis = array->rank - 1; axis > 0; --axis) {
    subscript->slices[axis] = (skr_slice){SKR_SLICE_INDEX, position % extents[axis], 1, 1};
    position /= extents[axis];
  }
  subscript->slices[0] = (skr_slice){SKR_SLICE_INDEX, position, 1, 1};
  subscript->count = array->rank;
}

/* How many axes the rest marker stands for. */
static int32_t count_rest(const NArray* array, int argc, const VALUE* argv) {
  int rests = 0;
  int new_axes = 0;
  for (int i = 0; i < argc; ++i) {
    rests += is_rest(argv[i]);
    new_axes += is_new_axis(argv[i]);
  }
  const int given = argc - rests - new_axes;
  if (rests > 1) {
    rb_raise(rb_eIndexError, "only one index can stand for the other axes, but %d do", rests);
  }
  if (rests == 0 ? given != array->rank : given > array->rank) {
    rb_raise(rb_eIndexError, "%d indices were given for shape %+" PRIsVALUE, given,
             narray_ruby_shape(array));
  }
  (void)checked_rank(new_axes);
  return array->rank - given;
}

void parse_subscript(const NArray* array, int argc, const VALUE* argv, Subscript* subscript) {
  subscript->count = 0;
  subscript->is_element = true;
  subscript->lists = Qnil;
  if (argc == 1 && is_number(argv[0])) {
    parse_flat_index(array, argv[0], subscript);
    return;
  }
  const int32_t rest = count_rest(array, argc, argv);
  int32_t axis = 0;
  int32_t dropped = 0;
  for (int i = 0; i < argc; ++i) {
    const VALUE argument = argv[i];
    if (is_rest(argument)) {
      for (const int32_t end = axis + rest; axis < end; ++axis) {
        subscript->slices[subscript->count++] = (skr_slice){.kind = SKR_SLICE_ALL};
      }
      continue;
    }
    if (RB_TYPE_P(argument, T_ARRAY) &&
        is_evenly_stepped(argument, array->extents[axis], &subscript->slices[subscript->count])) {
      ++subscript->count;
      ++axis;
      continue;
    }
    if (is_index_list(argument)) {
      subscript->lists = NIL_P(subscript->lists) ? rb_hash_new() : subscript->lists;
      rb_hash_aset(subscript->lists, INT2FIX(subscript->count - dropped), argument);
    }
    const skr_slice slice = FIXNUM_P(argument)      ? parse_index(array, axis++, argument)
                            : is_new_axis(argument) ? (skr_slice){.kind = SKR_SLICE_NEW_AXIS}
                                                    : parse_axis(array, axis++, argument);
    subscript->slices[subscript->count++] = slice;
    dropped += slice.kind == SKR_SLICE_INDEX;
  }
  subscript->is_element = dropped == argc;
}

int64_t element_position(const NArray* array, const Subscript* subscript) {
  int64_t position = 0;
  for (int32_t axis = 0; axis < array->rank; ++axis) {
    position = position * array->extents[axis] + subscript->slices[axis].start;
  }
  return position;
}
