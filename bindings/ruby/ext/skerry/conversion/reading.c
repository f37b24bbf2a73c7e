#include "conversion/reading.h"

#include "arrays/narray.h"

typedef struct Download {
  skr_array array;
  void* data;
  int64_t bytes;
} Download;

static skr_status download(void* context) {
  const Download* request = context;
  return skr_array_download(request->array, request->data, request->bytes);
}

/* A String without a class, which no other thread can find while the library fills it. */
static VALUE hidden_bytes_of(VALUE value) {
  NArray* array = narray_contents(&value);
  const int64_t bytes = narray_bytes(array);
  VALUE string = rb_str_tmp_new(bytes);
  Download request = {array->handle, RSTRING_PTR(string), bytes};
  call_library(download, &request, evaluation_cost(array));
  RB_GC_GUARD(value);
  return RB_GC_GUARD(string);
}

static VALUE narray_to_binary(VALUE self) {
  return rb_obj_reveal(hidden_bytes_of(self), rb_cString);
}

static VALUE unpack(const DType* dtype, const Shape* shape, int32_t axis, const char** next) {
  const VALUE list = rb_ary_new_capa(shape->extents[axis]);
  VALUE items[64]; /* Appending them together is much quicker than one by one. */
  long count = 0;
  for (int64_t left = shape->extents[axis]; left-- > 0;) {
    if (axis + 1 < shape->rank) {
      items[count++] = unpack(dtype, shape, axis + 1, next);
    } else {
      items[count++] = element_to_ruby(dtype, *next);
      *next += dtype->bytes;
    }
    if (count == sizeof items / sizeof *items || left == 0) {
      rb_ary_cat(list, items, count);
      count = 0;
    }
  }
  return list;
}

static VALUE narray_to_a(VALUE self) {
  const NArray* array = narray_of(self);
  Shape shape = {1, {1}}; /* As in Numo, an array without dimensions gives a list of one. */
  if (array->rank > 0) {
    narray_shape(array, &shape);
  }
  VALUE bytes = hidden_bytes_of(self);
  const char* next = RSTRING_PTR(bytes);
  const VALUE list = unpack(array->dtype, &shape, 0, &next);
  rb_str_resize(RB_GC_GUARD(bytes), 0);
  return list;
}

void define_reading(VALUE narray) {
  rb_define_method(narray, "to_binary", narray_to_binary, 0);
  rb_define_method(narray, "to_a", narray_to_a, 0);
}
