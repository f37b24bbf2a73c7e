#include "kernels/device_symbol.h"

#include "kernels/kernel_argument.h"
#include "kernels/user_module.h"

/* The symbol, and the arguments of whichever change is made to it. */
typedef struct Change {
  skr_module module;
  const char* name;
  skr_array array;
  bool writable;
  skr_dtype dtype;
  const Shape* shape;
  int64_t extent;
} Change;

static skr_status allocate(const void* context, skr_array* array) {
  const Change* change = context;
  return skr_symbol_allocate(change->module, change->name, change->dtype, change->shape->rank,
                             change->shape->extents, NULL, array);
}

static VALUE native_symbol_allocate(VALUE native, VALUE module, VALUE name, VALUE type,
                                    VALUE extents) {
  (void)native;
  const DType* dtype = dtype_of_class(type);
  Check_Type(extents, T_ARRAY);
  Shape shape;
  shape_from_ruby(RARRAY_LENINT(extents), RARRAY_CONST_PTR(extents), &shape);
  const Change change = {module_handle(module), stable_text(&name), .dtype = dtype->code,
                         .shape = &shape};
  const VALUE array =
      narray_make(type, allocate, &change, (Cost){shape_bytes(&shape, dtype->bytes), true});
  RB_GC_GUARD(name);
  RB_GC_GUARD(extents);
  return array;
}

static skr_status bind_array(void* context) {
  const Change* change = context;
  return skr_symbol_bind(change->module, change->name, change->array, change->writable);
}

/* Gives whether kernels may write to the array. */
static VALUE native_symbol_bind(VALUE native, VALUE module, VALUE name, VALUE value) {
  (void)native;
  if (RTEST(narray_of(value)->selection)) {
    rb_raise(rb_eArgError, "a selection by index arrays or a mask can't be bound: bind its dup");
  }
  Change change = {module_handle(module), stable_text(&name), .array = narray_of(value)->handle,
                   .writable = kernel_may_write(value)};
  call_library(bind_array, &change, COST_SLOW);
  RB_GC_GUARD(name);
  return change.writable ? Qtrue : Qfalse;
}

static skr_status resize(const void* context, skr_array* array) {
  const Change* change = context;
  return skr_symbol_resize(change->module, change->name, change->extent, array);
}

/* `old` is the bound array, or nil. */
static VALUE native_symbol_resize(VALUE native, VALUE module, VALUE name, VALUE old, VALUE extent) {
  (void)native;
  if (!RB_INTEGER_TYPE_P(extent)) {
    rb_raise(rb_eTypeError, "an extent must be an Integer, not %" PRIsVALUE, rb_obj_class(extent));
  }
  const Change change = {module_handle(module), stable_text(&name), .extent = NUM2LL(extent)};
  const VALUE array = narray_make(NIL_P(old) ? Qnil : rb_obj_class(old), resize, &change,
                                  (Cost){NIL_P(old) ? 0 : narray_bytes(narray_of(old)), true});
  RB_GC_GUARD(name);
  return array;
}

static skr_status unbind(void* context) {
  const Change* change = context;
  return skr_symbol_unbind(change->module, change->name);
}

static VALUE native_symbol_unbind(VALUE native, VALUE module, VALUE name) {
  (void)native;
  Change change = {.module = module_handle(module), .name = stable_text(&name)};
  call_library(unbind, &change, COST_SLOW);
  RB_GC_GUARD(name);
  return Qnil;
}

void define_device_symbol(VALUE native) {
  rb_define_singleton_method(native, "symbol_allocate", native_symbol_allocate, 4);
  rb_define_singleton_method(native, "symbol_bind", native_symbol_bind, 3);
  rb_define_singleton_method(native, "symbol_resize", native_symbol_resize, 4);
  rb_define_singleton_method(native, "symbol_unbind", native_symbol_unbind, 2);
}
