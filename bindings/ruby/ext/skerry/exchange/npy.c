#include "exchange/npy.h"

#include "arrays/results.h"
#include "base/errors.h"
#include "calls/collector.h"

/* The bytes of a String or a Pathname, which no other thread can change. */
static VALUE path_from_ruby(VALUE name) {
  VALUE path = rb_str_new_frozen(rb_str_encode_ospath(rb_get_path(name)));
  (void)StringValueCStr(path);
  return path;
}

/* A file in Fortran order takes a copy. */
static skr_status load(const void* path, skr_array* result) {
  skr_array loaded = 0;
  skr_status status = skr_npy_load(path, SKR_DEVICE_DEFAULT, &loaded);
  if (status != SKR_OK) {
    return status;
  }
  status = share_row_major(loaded, result);
  ignore_status(skr_array_release(loaded));
  return status;
}

static VALUE narray_s_load_npy(VALUE self, VALUE name) {
  VALUE path = path_from_ruby(name);
  const VALUE array = narray_make(Qnil, load, RSTRING_PTR(path), COST_SLOW);
  RB_GC_GUARD(path);
  collector_expect(narray_bytes(narray_of(array))); /* the size wasn't known beforehand */
  return rb_funcall(self, rb_intern("cast"), 1, array);
}

typedef struct Saving {
  const char* path;
  skr_array array;
} Saving;

static skr_status save(void* context) {
  const Saving* saving = context;
  return skr_npy_save(saving->path, saving->array);
}

static VALUE narray_save_npy(VALUE self, VALUE name) {
  VALUE path = path_from_ruby(name);
  VALUE contents = self;
  NArray* array = narray_contents(&contents);
  Saving saving = {RSTRING_PTR(path), array->handle};
  call_library(save, &saving, cost_of_both(evaluation_cost(array), COST_SLOW));
  RB_GC_GUARD(path);
  RB_GC_GUARD(contents);
  return self;
}

void define_npy(VALUE narray) {
  rb_define_singleton_method(narray, "load_npy", narray_s_load_npy, 1);
  rb_define_method(narray, "save_npy", narray_save_npy, 1);
}
