#include "operations/joining.h"

#include "arrays/narray.h"
#include "conversion/scalar.h"
#include "operations/convolution_options.h"

typedef struct Joining {
  int32_t count;
  const skr_array* handles;
  int64_t axis;
  skr_dtype dtype;
} Joining;

static skr_status make_concatenation(const void* context, skr_array* result) {
  const Joining* joining = context;
  return skr_concatenate(joining->count, joining->handles, joining->axis, joining->dtype, result);
}

static VALUE native_concatenate(VALUE native, VALUE type, VALUE list, VALUE axis) {
  (void)native;
  Check_Type(list, T_ARRAY);
  const DType* dtype = dtype_of_class(type);
  const int32_t count = RARRAY_LENINT(list);
  VALUE parts = rb_ary_tmp_new(count);
  VALUE buffer = 0;
  skr_array* handles = ALLOCV_N(skr_array, buffer, count);
  Cost cost = {0};
  for (int32_t i = 0; i < count; ++i) {
    VALUE part = rb_ary_entry(list, i);
    NArray* array = narray_contents(&part);
    check_cast(array->dtype, dtype);
    rb_ary_push(parts, part);
    handles[i] = array->handle;
    cost = cost_of_both(cost, evaluation_cost(array));
  }
  const Joining joining = {count, handles, NUM2LL(axis), dtype->code};
  const VALUE result = narray_make(type, make_concatenation, &joining, cost);
  ALLOCV_END(buffer);
  RB_GC_GUARD(parts);
  return result;
}

typedef struct Rolling {
  skr_array array;
  int64_t shift;
  int64_t axis;
} Rolling;

static skr_status make_rolled(const void* context, skr_array* result) {
  const Rolling* rolling = context;
  return skr_roll(rolling->array, rolling->shift, rolling->axis, result);
}

static VALUE native_roll(VALUE native, VALUE source, VALUE shift, VALUE axis) {
  (void)native;
  const VALUE type = rb_obj_class(source);
  NArray* array = narray_contents(&source);
  const Rolling rolling = {array->handle, NUM2LL(shift), NUM2LL(axis)};
  const VALUE result = narray_make(type, make_rolled, &rolling, evaluation_cost(array));
  RB_GC_GUARD(source);
  return result;
}

typedef struct Margins {
  skr_array array;
  Shape before;
  Shape after;
  skr_boundary boundary;
  skr_array fill;
} Margins;

static skr_status make_padded(const void* context, skr_array* result) {
  const Margins* margins = context;
  return skr_pad(margins->array, margins->before.rank, margins->before.extents,
                 margins->after.extents, margins->boundary, margins->fill, result);
}

/* The result may be far larger than the array. */
static Cost padding_cost(NArray* array, const Margins* margins) {
  Shape shape;
  narray_shape(array, &shape);
  for (int32_t axis = 0; axis < shape.rank; ++axis) {
    const int64_t added = margins->before.extents[axis] + margins->after.extents[axis];
    if (__builtin_add_overflow(shape.extents[axis], added, &shape.extents[axis])) {
      shape.extents[axis] = INT64_MAX;
    }
  }
  return cost_of_both(evaluation_cost(array),
                      (Cost){.bytes = shape_bytes(&shape, array->dtype->bytes)});
}

/* `before` and `after` each have a width for every axis. */
static VALUE native_pad(VALUE native, VALUE source, VALUE before, VALUE after, VALUE boundary,
                        VALUE fill) {
  (void)native;
  Margins margins = {.boundary = boundary_from_ruby(boundary, SKR_BOUNDARY_FILL)};
  shape_from_ruby(1, &before, &margins.before);
  shape_from_ruby(1, &after, &margins.after);
  VALUE number = shared_scalar(narray_of(source)->dtype, fill);
  margins.fill = narray_of(number)->handle;
  const VALUE type = rb_obj_class(source);
  NArray* array = narray_contents(&source);
  margins.array = array->handle;
  const VALUE result = narray_make(type, make_padded, &margins, padding_cost(array, &margins));
  RB_GC_GUARD(source);
  RB_GC_GUARD(number);
  return result;
}

typedef struct Copying {
  skr_array array;
  Shape counts;
  skr_array each;
  int64_t axis;
} Copying;

/* The result has about `times` times as many elements. */
static VALUE copies_of(VALUE source, Maker maker, Copying* copying, double times, Cost extra) {
  const VALUE type = rb_obj_class(source);
  NArray* array = narray_contents(&source);
  copying->array = array->handle;
  const double bytes = times * (double)narray_bytes(array);
  const Cost size = {.bytes = bytes > 0 && bytes < 0x1p62 ? (int64_t)bytes : 0};
  const VALUE result = narray_make(type, maker, copying,
                                   cost_of_both(cost_of_both(evaluation_cost(array), size), extra));
  RB_GC_GUARD(source);
  return result;
}

static skr_status make_tiled(const void* context, skr_array* result) {
  const Copying* copying = context;
  return skr_tile(copying->array, copying->counts.rank, copying->counts.extents, result);
}

static VALUE native_tile(VALUE native, VALUE source, VALUE counts) {
  (void)native;
  Copying copying = {0};
  shape_from_ruby(1, &counts, &copying.counts);
  return copies_of(source, make_tiled, &copying, (double)shape_bytes(&copying.counts, 1),
                   (Cost){0});
}

static skr_status make_repeated(const void* context, skr_array* result) {
  const Copying* copying = context;
  return copying->each != 0
             ? skr_repeat_each(copying->array, copying->each, copying->axis, result)
             : skr_repeat(copying->array, copying->counts.extents[0], copying->axis, result);
}

/* `counts` is an Integer, or an array with one for each index. */
static VALUE native_repeat(VALUE native, VALUE source, VALUE counts, VALUE axis) {
  (void)native;
  Copying copying = {.axis = NIL_P(axis) ? SKR_AXIS_FLAT : NUM2INT(axis)};
  if (!is_narray(counts)) {
    copying.counts.extents[0] = NUM2LL(counts);
    return copies_of(source, make_repeated, &copying, NUM2DBL(counts), (Cost){0});
  }
  copying.each = narray_contents(&counts)->handle;
  const VALUE result = copies_of(source, make_repeated, &copying, 1, COST_SLOW);
  RB_GC_GUARD(counts);
  return result;
}

void define_joining(VALUE native) {
  rb_define_singleton_method(native, "tile", native_tile, 2);
  rb_define_singleton_method(native, "repeat", native_repeat, 3);
  rb_define_singleton_method(native, "concatenate", native_concatenate, 3);
  rb_define_singleton_method(native, "roll", native_roll, 3);
  rb_define_singleton_method(native, "pad", native_pad, 5);
}
