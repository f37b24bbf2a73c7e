#include "arrays/narray.h"

#include "arrays/spare_structs.h"
#include "base/errors.h"
#include "calls/collector.h"

static atomic_bool gpu_is_used;

static void narray_mark(void* pointer) {
  const NArray* array = pointer;
  rb_gc_mark(array->owner); /* pinned, so that Work can follow it without the GVL */
  rb_gc_mark(array->selection);
  rb_gc_mark(array->loans);
}

static void narray_free(void* pointer) {
  NArray* array = pointer;
  if (array->handle != 0) {
    ignore_status(skr_array_release(array->handle));
  }
  if (array->rank > INLINE_RANK) {
    ruby_xfree(array->extents);
  }
  give_back_struct(array);
}

static size_t narray_memsize(const void* pointer) {
  (void)pointer;
  return sizeof(NArray);
}

rb_data_type_t narray_type = {
    .wrap_struct_name = "Skerry::NArray",
    .function = {.dmark = narray_mark, .dfree = narray_free, .dsize = narray_memsize},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED | RUBY_TYPED_FROZEN_SHAREABLE,
};

static VALUE narray_allocate(VALUE ruby_class) {
  const VALUE object = rb_data_typed_object_wrap(ruby_class, NULL, &narray_type);
  NArray* array = take_spare_struct(sizeof(NArray));
  *array = (NArray){.form = 1, .reduced_axes = INT2FIX(0)};
  RTYPEDDATA_DATA(object) = array;
  return object;
}

void narray_reject(VALUE value) {
  (void)rb_check_typeddata(value, &narray_type);
  rb_raise(skerry_error, "this %" PRIsVALUE " is uninitialized: it was only allocated",
           rb_obj_class(value));
}

void narray_check_writable(VALUE value) {
  const NArray* array = narray_of(value);
  const bool frozen = RB_OBJ_FROZEN(value);
  if (frozen || (RTEST(array->owner) && RB_OBJ_FROZEN(array->owner))) {
    rb_frozen_error_raise(value, "can't write to %s frozen %" PRIsVALUE,
                          frozen ? "a" : "a view of a", rb_obj_class(value));
  }
  if (array->repeats) {
    rb_raise(rb_eArgError,
             "can't write through a broadcast view or overlapping windows, of shape %+" PRIsVALUE,
             narray_ruby_shape(array));
  }
}

void narray_shape(const NArray* array, Shape* shape) {
  shape->rank = array->rank;
  MEMCPY(shape->extents, array->extents, int64_t, array->rank);
}

VALUE narray_ruby_shape(const NArray* array) {
  Shape shape;
  narray_shape(array, &shape);
  return shape_to_ruby(&shape);
}

static void set_shape(NArray* array, int32_t rank, const int64_t* extents) {
  array->extents = rank > INLINE_RANK ? ALLOC_N(int64_t, rank) : array->few_extents;
  array->rank = (uint8_t)rank;
  array->element_bytes = (uint16_t)array->dtype->bytes;
  array->count = 1;
  for (int32_t axis = 0; axis < rank; ++axis) {
    array->extents[axis] = extents[axis];
    array->count *= extents[axis];
  }
}

/* After they have been copied from another struct. */
static void keep_own_extents(NArray* array) {
  if (array->rank <= INLINE_RANK) {
    array->extents = array->few_extents;
  }
}

static void copy_shape(NArray* to, const NArray* from) {
  to->handle = from->handle;
  to->rank = from->rank;
  to->extents = from->extents;
  MEMCPY(to->few_extents, from->few_extents, int64_t, INLINE_RANK);
  keep_own_extents(to);
}

void narray_swap_shapes(NArray* first, NArray* second) {
  const NArray old = *first;
  copy_shape(first, second);
  copy_shape(second, &old);
}

bool handle_is_row_major(skr_array handle) {
  skr_array_info info;
  info.size = sizeof info;
  if (skr_array_describe(handle, &info) != SKR_OK) {
    return false;
  }
  int64_t stride = 1;
  int32_t axis = info.rank - 1;
  while (axis >= 0 && (info.strides[axis] == stride || info.shape[axis] == 1)) {
    stride *= info.shape[axis--];
  }
  return axis < 0 || info.count == 0;
}

bool narray_is_row_major(const NArray* array) {
  return !RTEST(array->owner) || (!RTEST(array->selection) && handle_is_row_major(array->handle));
}

typedef struct Making {
  Maker maker;
  const void* context;
  NArray* array;
  skr_array_info info;
} Making;

static skr_status make_and_describe(void* context) {
  Making* making = context;
  skr_array handle = 0;
  skr_status status = making->maker(making->context, &handle);
  if (status != SKR_OK || handle == 0) {
    return status;
  }
  making->info.size = sizeof making->info;
  status = skr_array_describe(handle, &making->info);
  if (status == SKR_OK) {
    making->array->handle = handle;
  } else {
    ignore_status(skr_array_release(handle));
  }
  return status;
}

/* The object exists before its handle, so whatever raises in between, the GC releases the handle.
 * It has no class until it is complete, which hides it from ObjectSpace. */
VALUE narray_make(VALUE ruby_class, Maker maker, const void* context, Cost cost) {
  collector_count_array();
  const VALUE object = narray_allocate(0);
  NArray* array = RTYPEDDATA_DATA(object);
  Making making; /* An initialiser would clear all of `info` on every operator. */
  making.maker = maker;
  making.context = context;
  making.array = array;
  call_library(make_and_describe, &making, cost);
  if (array->handle == 0) {
    return Qnil;
  }
  array->dtype = dtype_of_code(making.info.dtype);
  if (array->dtype == NULL) {
    rb_raise(cast_error, "the result's element type has no Ruby class");
  }
  array->on_gpu = making.info.device != SKR_DEVICE_CPU;
  if (array->on_gpu) {
    atomic_store_explicit(&gpu_is_used, true, memory_order_relaxed);
  }
  set_shape(array, making.info.rank, making.info.shape);
  return rb_obj_reveal(object, NIL_P(ruby_class) ? array->dtype->ruby_class : ruby_class);
}

static VALUE share_owner(VALUE child, VALUE parent) {
  const NArray* from = narray_of(parent);
  NArray* array = RTYPEDDATA_DATA(child);
  RB_OBJ_WRITE(child, &array->owner, RTEST(from->owner) ? from->owner : parent);
  array->repeats = from->repeats;
  return child;
}

VALUE narray_make_view(VALUE parent, Maker maker, const void* context) {
  const VALUE view = narray_make(rb_obj_class(parent), maker, context, (Cost){0});
  return NIL_P(view) ? Qnil : share_owner(view, parent);
}

VALUE narray_make_selection(VALUE parent, VALUE selection, const Shape* shape) {
  const NArray* from = narray_of(parent);
  (void)shape_bytes(shape, from->dtype->bytes);
  const VALUE object = narray_allocate(0);
  NArray* array = RTYPEDDATA_DATA(object);
  array->dtype = from->dtype;
  array->on_gpu = from->on_gpu;
  set_shape(array, shape->rank, shape->extents);
  RB_OBJ_WRITE(object, &array->selection, selection);
  return rb_obj_reveal(share_owner(object, parent), rb_obj_class(parent));
}

VALUE narray_initialize(VALUE self, VALUE made) {
  rb_check_frozen(self);
  NArray* array = rb_check_typeddata(self, &narray_type);
  if (array->dtype != NULL) {
    rb_raise(rb_eTypeError, "this %" PRIsVALUE " is already initialized", rb_obj_class(self));
  }
  NArray* source = narray_of(made);
  *array = *source;
  *source = (NArray){0};
  keep_own_extents(array);
  return self;
}

bool has_used_gpu(void) { return gpu_is_used; }

VALUE define_narray(VALUE skerry) {
  const VALUE narray = rb_define_class_under(skerry, "NArray", rb_cObject);
  prepare_spare_structs();
  rb_undef_alloc_func(narray);
  define_dtypes(skerry, narray, narray_allocate);
  return narray;
}
