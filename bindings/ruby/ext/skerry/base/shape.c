#include "base/shape.h"

#include "base/errors.h"

static int64_t extent_from_ruby(VALUE value, VALUE extents) {
  const VALUE extent = rb_check_to_int(value);
  if (NIL_P(extent)) {
    rb_raise(rb_eTypeError, "a shape is made of Integers, not of %" PRIsVALUE, rb_obj_class(value));
  }
  if (FIXNUM_P(extent) ? FIX2LONG(extent) < 0 : RBIGNUM_NEGATIVE_P(extent)) {
    rb_raise(rb_eArgError, "shape %+" PRIsVALUE " has a negative extent", extents);
  }
  if (!FIXNUM_P(extent)) {
    rb_raise(shape_error, "shape %+" PRIsVALUE " is too large: its size overflows", extents);
  }
  return FIX2LONG(extent);
}

int32_t checked_rank(long rank) {
  if (rank > SKR_MAX_RANK) {
    rb_raise(rb_eArgError, "%ld dimensions are more than the limit of %d", rank, SKR_MAX_RANK);
  }
  return (int32_t)rank;
}

void shape_from_ruby(int count, const VALUE* values, Shape* shape) {
  const bool listed = count == 1 && RB_TYPE_P(values[0], T_ARRAY);
  const VALUE extents = listed ? values[0] : rb_ary_new_from_values(count, values);
  shape->rank = checked_rank(RARRAY_LEN(extents));
  for (int32_t axis = 0; axis < shape->rank; ++axis) {
    shape->extents[axis] = extent_from_ruby(rb_ary_entry(extents, axis), extents);
  }
}

void axes_from_ruby(VALUE list, Shape* axes) {
  Check_Type(list, T_ARRAY);
  axes->rank = checked_rank(RARRAY_LEN(list));
  for (int32_t i = 0; i < axes->rank; ++i) {
    axes->extents[i] = NUM2LL(rb_ary_entry(list, i));
  }
}

VALUE shape_to_ruby(const Shape* shape) {
  const VALUE extents = rb_ary_new_capa(shape->rank);
  for (int32_t axis = 0; axis < shape->rank; ++axis) {
    rb_ary_push(extents, LL2NUM(shape->extents[axis]));
  }
  return extents;
}

int64_t shape_bytes(const Shape* shape, int64_t element_bytes) {
  int64_t bytes = element_bytes;
  for (int32_t axis = 0; axis < shape->rank; ++axis) {
    if (__builtin_mul_overflow(bytes, shape->extents[axis], &bytes)) {
      rb_raise(shape_error, "shape %+" PRIsVALUE " is too large: its size overflows",
               shape_to_ruby(shape));
    }
  }
  return bytes;
}
