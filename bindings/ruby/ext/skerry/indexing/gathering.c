#include "indexing/gathering.h"

#include "arrays/exclusion.h"
#include "arrays/narray.h"
#include "conversion/creation.h"

typedef struct Picking {
  NArray* array;
  const NArray* indices;
  int64_t axis;
  skr_array values;
  skr_status (*write)(skr_array target, skr_array indices, int64_t axis, skr_array values);
} Picking;

static int64_t axis_from_ruby(VALUE axis) { return NIL_P(axis) ? SKR_AXIS_FLAT : NUM2INT(axis); }

static Cost picking_cost(const Picking* picking) {
  const NArray* array = picking->array;
  const bool has_axis = picking->axis >= 0 && picking->axis < array->rank;
  const int64_t extent = has_axis ? array->extents[picking->axis] : array->count;
  Cost cost = access_cost(picking->array, 0);
  int64_t bytes = 0;
  if (__builtin_mul_overflow(extent > 0 ? narray_bytes(array) / extent : 0, picking->indices->count,
                             &bytes)) {
    bytes = INT64_MAX;
  }
  cost.bytes = bytes > cost.bytes ? bytes : cost.bytes;
  cost.slow |= picking->indices->on_gpu;
  return cost;
}

static skr_status make_gather(const void* context, skr_array* result) {
  const Picking* picking = context;
  return skr_gather(picking->array->handle, picking->indices->handle, picking->axis, result);
}

static VALUE native_gather(VALUE native, VALUE array, VALUE indices, VALUE axis) {
  (void)native;
  const Picking picking = {narray_contents(&array), narray_contents(&indices), axis_from_ruby(axis),
                           0, NULL};
  const VALUE result = narray_make(Qnil, make_gather, &picking, picking_cost(&picking));
  RB_GC_GUARD(array);
  RB_GC_GUARD(indices);
  return result;
}

static skr_status scatter(void* context) {
  const Picking* picking = context;
  const skr_status status = picking->write(picking->array->handle, picking->indices->handle,
                                           picking->axis, picking->values);
  atomic_fetch_add(&narray_owner(picking->array)->writes, 1);
  return status;
}

/* The target mustn't be a selection. */
static VALUE write_picked(VALUE target, VALUE indices, VALUE axis, VALUE value, bool adds) {
  NArray* array = narray_of(target);
  VALUE values = to_operand(array->dtype, value);
  Picking picking = {array, narray_contents(&indices), axis_from_ruby(axis),
                     narray_of(values)->handle, adds ? skr_scatter_add : skr_scatter};
  call_to_write(array, scatter, &picking, picking_cost(&picking));
  RB_GC_GUARD(indices);
  RB_GC_GUARD(values);
  return target;
}

static VALUE native_scatter(VALUE native, VALUE target, VALUE indices, VALUE axis, VALUE value) {
  (void)native;
  return write_picked(target, indices, axis, value, false);
}

static VALUE native_scatter_add(VALUE native, VALUE target, VALUE indices, VALUE axis,
                                VALUE value) {
  (void)native;
  narray_check_writable(target);
  return write_picked(target, indices, axis, value, true);
}

typedef struct Search {
  skr_array mask;
  skr_dtype dtype;
} Search;

static skr_status make_where(const void* context, skr_array* result) {
  const Search* search = context;
  return skr_where_as(search->mask, search->dtype, result);
}

static VALUE native_where(VALUE native, VALUE type, VALUE mask) {
  (void)native;
  NArray* array = narray_contents(&mask);
  const Search search = {array->handle, dtype_of_class(type)->code};
  const VALUE result = narray_make(Qnil, make_where, &search, evaluation_cost(array));
  RB_GC_GUARD(mask);
  return result;
}

void define_gathering(VALUE native) {
  rb_define_singleton_method(native, "gather", native_gather, 3);
  rb_define_singleton_method(native, "scatter", native_scatter, 4);
  rb_define_singleton_method(native, "scatter_add", native_scatter_add, 4);
  rb_define_singleton_method(native, "where", native_where, 2);
}
