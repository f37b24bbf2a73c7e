#include "narray.h"

#include "device.h"
#include "errors.h"
#include "stream.h"

static void narray_free(void* pointer) {
  NArray* array = pointer;
  if (array->handle != 0) {
    ignore_status(skr_array_release(array->handle));
  }
  ruby_xfree(array);
}

static size_t narray_memsize(const void* pointer) {
  (void)pointer;
  return sizeof(NArray);
}

static const rb_data_type_t narray_type = {
    .wrap_struct_name = "Skerry::NArray",
    .function = {.dfree = narray_free, .dsize = narray_memsize},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

static VALUE narray_allocate(VALUE ruby_class) {
  return rb_data_typed_object_zalloc(ruby_class, sizeof(NArray), &narray_type);
}

bool is_narray(VALUE value) {
  return RB_TYPE_P(value, T_DATA) && RTYPEDDATA_P(value) && RTYPEDDATA_TYPE(value) == &narray_type;
}

const NArray* narray_of(VALUE value) {
  const NArray* array = rb_check_typeddata(value, &narray_type);
  if (array->handle == 0) {
    rb_raise(skerry_error, "this %" PRIsVALUE " is uninitialized: it was only allocated",
             rb_obj_class(value));
  }
  return array;
}

void narray_shape(const NArray* array, Shape* shape) {
  skr_array_info info;
  const int64_t* extents = array->extents;
  if (array->rank > CACHED_RANK) {
    info.size = sizeof info;
    check_status(skr_array_describe(array->handle, &info));
    extents = info.shape;
  }
  shape->rank = array->rank;
  for (int32_t axis = 0; axis < shape->rank; ++axis) {
    shape->extents[axis] = extents[axis];
  }
}

typedef struct Making {
  Maker maker;
  const void* context;
  NArray* array;
} Making;

static skr_status make_and_describe(void* context) {
  const Making* making = context;
  skr_array handle = 0;
  skr_status status = making->maker(making->context, &handle);
  if (status != SKR_OK) {
    return status;
  }
  skr_array_info info;
  info.size = sizeof info;
  status = skr_array_describe(handle, &info);
  if (status != SKR_OK) {
    ignore_status(skr_array_release(handle));
    return status;
  }
  NArray* array = making->array;
  *array = (NArray){handle, dtype_of_code(info.dtype), info.count, info.rank, info.device, {0}};
  for (int32_t axis = 0; axis < info.rank && axis < CACHED_RANK; ++axis) {
    array->extents[axis] = info.shape[axis];
  }
  return SKR_OK;
}

/* The object exists before its handle, so whatever raises in between, the GC releases the handle.
 * It has no class until it is complete, which hides it from ObjectSpace. */
VALUE narray_make(VALUE ruby_class, Maker maker, const void* context, Cost cost) {
  const VALUE object = narray_allocate(0);
  Making making = {maker, context, RTYPEDDATA_DATA(object)};
  call_library(make_and_describe, &making, cost);
  if (making.array->dtype == NULL) {
    rb_raise(cast_error, "the result's element type has no Ruby class");
  }
  return rb_obj_reveal(object, NIL_P(ruby_class) ? making.array->dtype->ruby_class : ruby_class);
}

VALUE narray_initialize(VALUE self, VALUE made) {
  rb_check_frozen(self);
  NArray* array = rb_check_typeddata(self, &narray_type);
  if (array->handle != 0) {
    rb_raise(rb_eTypeError, "this %" PRIsVALUE " is already initialized", rb_obj_class(self));
  }
  NArray* source = rb_check_typeddata(made, &narray_type);
  *array = *source;
  source->handle = 0;
  return self;
}

static VALUE narray_is_initialized(VALUE self) {
  const NArray* array = rb_check_typeddata(self, &narray_type);
  return array->handle != 0 ? Qtrue : Qfalse;
}

static VALUE narray_get_shape(VALUE self) {
  Shape shape;
  narray_shape(narray_of(self), &shape);
  return shape_to_ruby(&shape);
}

static VALUE narray_size(VALUE self) { return LL2NUM(narray_of(self)->count); }
static VALUE narray_ndim(VALUE self) { return INT2FIX(narray_of(self)->rank); }

static VALUE narray_device(VALUE self) {
  skr_array_info info = {.size = sizeof info};
  check_status(skr_array_describe(narray_of(self)->handle, &info));
  return device_to_ruby(info.device);
}

static skr_status evaluate(void* handle) { return skr_eval(*(skr_array*)handle); }

static VALUE narray_eval(VALUE self) {
  const NArray* array = narray_of(self);
  skr_array handle = array->handle;
  call_library(evaluate, &handle, evaluation_cost(array));
  return self;
}

static skr_status get_stream(const void* array, skr_stream* stream) {
  return skr_array_get_stream(((const NArray*)array)->handle, stream);
}

static VALUE narray_stream(VALUE self) {
  const NArray* array = narray_of(self);
  return stream_make(Qnil, get_stream, array, evaluation_cost(array));
}

typedef struct HandOver {
  skr_array array;
  skr_stream stream;
} HandOver;

static skr_status set_stream(void* context) {
  const HandOver* hand_over = context;
  return skr_array_set_stream(hand_over->array, hand_over->stream);
}

static VALUE narray_set_stream(VALUE self, VALUE stream) {
  const NArray* array = narray_of(self);
  HandOver hand_over = {array->handle, stream_handle(stream)};
  call_library(set_stream, &hand_over, evaluation_cost(array));
  return stream;
}

VALUE define_narray(VALUE skerry) {
  const VALUE narray = rb_define_class_under(skerry, "NArray", rb_cObject);
  rb_undef_alloc_func(narray);
  define_dtypes(skerry, narray, narray_allocate);

  rb_define_method(narray, "shape", narray_get_shape, 0);
  rb_define_method(narray, "size", narray_size, 0);
  rb_define_method(narray, "ndim", narray_ndim, 0);
  rb_define_method(narray, "device", narray_device, 0);
  rb_define_method(narray, "eval", narray_eval, 0);
  rb_define_method(narray, "stream", narray_stream, 0);
  rb_define_method(narray, "stream=", narray_set_stream, 1);
  rb_define_private_method(narray, "initialized?", narray_is_initialized, 0);
  return narray;
}
