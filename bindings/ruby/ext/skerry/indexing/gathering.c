#include "indexing/gathering.h"

#include "arrays/exclusion.h"
#include "arrays/narray.h"
#include "conversion/creation.h"

typedef struct Picking {
  NArray* array;
  const NArray* indices;
  int64_t axis;
  skr_array values;
} Picking;

static int64_t axis_from_ruby(VALUE axis) { return NIL_P(axis) ? SKR_AXIS_FLAT : NUM2INT(axis); }

static Cost picking_cost(const Picking* picking) {
  const NArray* array = picking->array;
  const bool has_axis = picking->axis >= 0 && picking->axis < array->rank;
  const int64_t extent = has_axis ? narray_extents(array)[picking->axis] : array->count;
  Cost cost = access_cost(picking->array, 0);
  int64_t bytes = 0;
  if (__builtin_mul_overflow(extent > 0 ? narray_bytes(array) / extent : 0, picking->indices->count,
                             &bytes)) {
    bytes = INT64_MAX;
  }
  cost.bytes = bytes > cost.bytes ? bytes : cost.bytes;
  cost.slow |= picking->indices->first_device != SKR_DEVICE_CPU;
  return cost;
}

static skr_status make_gather(const void* context, skr_array* result) {
  const Picking* picking = context;
  return skr_gather(picking->array->handle, picking->indices->handle, picking->axis, result);
}

static VALUE native_gather(VALUE native, VALUE array, VALUE indices, VALUE axis) {
  (void)native;
  const Picking picking = {narray_contents(&array), narray_contents(&indices), axis_from_ruby(axis),
                           0};
  const VALUE result = narray_make(Qnil, make_gather, &picking, picking_cost(&picking));
  RB_GC_GUARD(array);
  RB_GC_GUARD(indices);
  return result;
}

static skr_status scatter(void* context) {
  const Picking* picking = context;
  const skr_status status =
      skr_scatter(picking->array->handle, picking->indices->handle, picking->axis, picking->values);
  atomic_fetch_add(&narray_owner(picking->array)->writes, 1);
  return status;
}

/* The target mustn't be a selection. */
static VALUE native_scatter(VALUE native, VALUE target, VALUE indices, VALUE axis, VALUE value) {
  (void)native;
  NArray* array = narray_of(target);
  VALUE values = to_operand(array->dtype, value);
  Picking picking = {array, narray_contents(&indices), axis_from_ruby(axis),
                     narray_of(values)->handle};
  call_to_write(array, scatter, &picking, picking_cost(&picking));
  RB_GC_GUARD(indices);
  RB_GC_GUARD(values);
  return target;
}

static skr_status make_where(const void* mask, skr_array* result) {
  return skr_where(((const NArray*)mask)->handle, result);
}

static VALUE native_where(VALUE native, VALUE mask) {
  (void)native;
  NArray* array = narray_contents(&mask);
  const VALUE result = narray_make(Qnil, make_where, array, evaluation_cost(array));
  RB_GC_GUARD(mask);
  return result;
}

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

void define_gathering(VALUE native) {
  rb_define_singleton_method(native, "gather", native_gather, 3);
  rb_define_singleton_method(native, "scatter", native_scatter, 4);
  rb_define_singleton_method(native, "where", native_where, 1);
  rb_define_singleton_method(native, "concatenate", native_concatenate, 3);
}
