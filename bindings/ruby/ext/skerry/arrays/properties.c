#include "arrays/properties.h"

#include "arrays/narray.h"
#include "base/errors.h"
#include "calls/device.h"
#include "calls/stream_handle.h"
#include "streams/stream.h"

static VALUE narray_get_shape(VALUE self) { return narray_ruby_shape(narray_of(self)); }
static VALUE narray_size(VALUE self) { return LL2NUM(narray_of(self)->count); }
static VALUE narray_ndim(VALUE self) { return INT2FIX(narray_of(self)->rank); }

static VALUE narray_device(VALUE self) {
  skr_array_info info = {.size = sizeof info};
  check_status(skr_array_describe(narray_owner(narray_of(self))->handle, &info));
  return device_to_ruby(info.device);
}

static skr_status evaluate(void* array) { return skr_eval(((NArray*)array)->handle); }

static VALUE narray_eval(VALUE self) {
  VALUE contents = self;
  NArray* array = narray_contents(&contents);
  call_library(evaluate, array, evaluation_cost(array));
  narray_owner(array)->computed = true;
  RB_GC_GUARD(contents);
  return self;
}

static skr_status get_stream(const void* array, skr_stream* stream) {
  return skr_array_get_stream(((const NArray*)array)->handle, stream);
}

static VALUE narray_stream(VALUE self) {
  NArray* owner = narray_owner(narray_of(self));
  return stream_make(Qnil, get_stream, owner, evaluation_cost(owner));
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
  NArray* owner = narray_owner(narray_of(self));
  HandOver hand_over = {owner->handle, stream_handle(stream)};
  call_library(set_stream, &hand_over, evaluation_cost(owner));
  return stream;
}

static VALUE native_is_initialized(VALUE native, VALUE value) {
  (void)native;
  const NArray* array = rb_check_typeddata(value, &narray_type);
  return array->dtype != NULL ? Qtrue : Qfalse;
}

static VALUE narray_is_contiguous(VALUE self) {
  return narray_is_row_major(narray_of(self)) ? Qtrue : Qfalse;
}

static VALUE narray_is_view(VALUE self) { return RTEST(narray_of(self)->owner) ? Qtrue : Qfalse; }

/* A number that is the same in two calls only if the storage's contents are. */
static VALUE native_writes(VALUE native, VALUE array) {
  (void)native;
  NArray* owner = narray_owner(narray_of(array));
  return ULL2NUM(atomic_load(&owner->outside_writers) > 0 ? atomic_fetch_add(&owner->writes, 1) + 1
                                                          : atomic_load(&owner->writes));
}

void define_properties(VALUE narray, VALUE native) {
  rb_define_method(narray, "shape", narray_get_shape, 0);
  rb_define_method(narray, "size", narray_size, 0);
  rb_define_method(narray, "ndim", narray_ndim, 0);
  rb_define_method(narray, "contiguous?", narray_is_contiguous, 0);
  rb_define_method(narray, "device", narray_device, 0);
  rb_define_method(narray, "eval", narray_eval, 0);
  rb_define_method(narray, "stream", narray_stream, 0);
  rb_define_method(narray, "stream=", narray_set_stream, 1);
  rb_define_singleton_method(native, "initialized?", native_is_initialized, 1);
  rb_define_private_method(narray, "view?", narray_is_view, 0);
  rb_define_singleton_method(native, "writes", native_writes, 1);
}
