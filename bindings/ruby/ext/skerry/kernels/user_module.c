#include "kernels/user_module.h"

#include <stdlib.h>
#include <string.h>

#include "base/errors.h"
#include "calls/call.h"
#include "calls/device.h"

VALUE handle_class;

typedef struct Module {
  skr_module handle;
  char* log; /* of a failed compile, which may be longer than an Outcome's message */
} Module;

static void module_free(void* pointer) {
  Module* module = pointer;
  if (module->handle != 0) {
    ignore_status(skr_module_release(module->handle));
  }
  free(module->log);
  ruby_xfree(module);
}

static const rb_data_type_t module_type = {
    .wrap_struct_name = "Skerry::Module",
    .function = {.dfree = module_free},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

skr_module module_handle(VALUE object) {
  return ((const Module*)rb_check_typeddata(object, &module_type))->handle;
}

typedef struct Making {
  const char* input;
  int64_t bytes;
  skr_compile_options options;
  Module* module;
} Making;

static VALUE module_make(Work work, Making* making) {
  const VALUE object = rb_data_typed_object_zalloc(0, sizeof(Module), &module_type);
  making->module = RTYPEDDATA_DATA(object);
  call_library(work, making, COST_SLOW);
  if (making->module->log != NULL) {
    rb_exc_raise(rb_exc_new_str(rb_path2class("Skerry::CompileError"),
                                rb_utf8_str_new_cstr(making->module->log)));
  }
  return rb_obj_reveal(object, handle_class);
}

static skr_status compile(void* context) {
  const Making* making = context;
  Module* module = making->module;
  const skr_status status = skr_module_compile(making->input, &making->options, &module->handle);
  if (status == SKR_ERROR_COMPILE) {
    module->log = strdup(skr_last_error());
  }
  return module->log != NULL ? SKR_OK : status;
}

/* `lists` has the options, the include paths and the instantiations. */
static VALUE native_compile(VALUE native, VALUE source, VALUE file_name, VALUE lists,
                            VALUE device) {
  (void)native;
  enum { OPTIONS, PATHS, INSTANTIATIONS, LIST_COUNT };
  Check_Type(lists, T_ARRAY);
  int32_t counts[LIST_COUNT];
  VALUE items = rb_ary_new();
  for (int i = 0; i < LIST_COUNT; ++i) {
    const VALUE list = rb_ary_entry(lists, i);
    Check_Type(list, T_ARRAY);
    counts[i] = RARRAY_LENINT(list);
    rb_ary_concat(items, list);
  }

  /* The GC neither frees nor moves a String that this buffer names. */
  const long count = RARRAY_LEN(items);
  VALUE buffer = 0;
  VALUE* kept = ALLOCV_N(VALUE, buffer, 2 * count + 1);
  const char** texts = (const char**)(kept + count);
  for (long i = 0; i < count; ++i) {
    kept[i] = RARRAY_AREF(items, i);
    texts[i] = stable_text(&kept[i]);
  }

  Making making = {.input = stable_text(&source),
                   .options = {.size = sizeof(skr_compile_options),
                               .file_name = NIL_P(file_name) ? NULL : stable_text(&file_name),
                               .options = texts,
                               .include_paths = texts + counts[OPTIONS],
                               .instantiations = texts + counts[OPTIONS] + counts[PATHS],
                               .option_count = counts[OPTIONS],
                               .include_path_count = counts[PATHS],
                               .instantiation_count = counts[INSTANTIATIONS],
                               .device = device_from_ruby(device)}};
  const VALUE module = module_make(compile, &making);
  ALLOCV_END(buffer);
  RB_GC_GUARD(items);
  RB_GC_GUARD(source);
  RB_GC_GUARD(file_name);
  return module;
}

static skr_status load(void* context) {
  const Making* making = context;
  return skr_module_load(making->input, making->bytes, making->options.device,
                         &making->module->handle);
}

static VALUE native_load(VALUE native, VALUE image, VALUE device) {
  (void)native;
  image = rb_str_new_frozen(StringValue(image));
  Making making = {.input = RSTRING_PTR(image),
                   .bytes = RSTRING_LEN(image),
                   .options.device = device_from_ruby(device)};
  const VALUE module = module_make(load, &making);
  RB_GC_GUARD(image);
  return module;
}

typedef struct Variable {
  skr_module module;
  const char* name;
  void* data;
  int64_t bytes;
} Variable;

static skr_status measure_variable(void* context) {
  Variable* variable = context;
  return skr_variable_size(variable->module, variable->name, &variable->bytes);
}

static skr_status read_variable(void* context) {
  const Variable* variable = context;
  return skr_variable_read(variable->module, variable->name, variable->data, variable->bytes);
}

static skr_status write_variable(void* context) {
  const Variable* variable = context;
  return skr_variable_write(variable->module, variable->name, variable->data, variable->bytes);
}

/* `bytes` is the String to fill or to copy, or nil. Gives the variable's size. */
static int64_t access_variable(Work work, VALUE module, VALUE name, VALUE bytes) {
  Variable variable = {module_handle(module), stable_text(&name), NULL, 0};
  if (!NIL_P(bytes)) {
    variable.data = RSTRING_PTR(bytes);
    variable.bytes = RSTRING_LEN(bytes);
  }
  call_library(work, &variable, COST_SLOW);
  RB_GC_GUARD(name);
  RB_GC_GUARD(bytes);
  return variable.bytes;
}

static VALUE native_variable_size(VALUE native, VALUE module, VALUE name) {
  (void)native;
  return LL2NUM(access_variable(measure_variable, module, name, Qnil));
}

static VALUE native_variable_read(VALUE native, VALUE module, VALUE name, VALUE size) {
  (void)native;
  const VALUE bytes = rb_str_new(NULL, NUM2LONG(size));
  access_variable(read_variable, module, name, bytes);
  return bytes;
}

static VALUE native_variable_write(VALUE native, VALUE module, VALUE name, VALUE bytes) {
  (void)native;
  access_variable(write_variable, module, name, rb_str_new_frozen(StringValue(bytes)));
  return Qnil;
}

void define_user_module(VALUE native) {
  handle_class = rb_define_class_under(native, "Handle", rb_cObject);
  rb_undef_alloc_func(handle_class);
  rb_define_singleton_method(native, "compile", native_compile, 4);
  rb_define_singleton_method(native, "load_image", native_load, 2);
  rb_define_singleton_method(native, "variable_size", native_variable_size, 2);
  rb_define_singleton_method(native, "variable_read", native_variable_read, 3);
  rb_define_singleton_method(native, "variable_write", native_variable_write, 3);
}
