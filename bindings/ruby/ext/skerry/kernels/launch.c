#include "kernels/launch.h"

#include "arrays/exclusion.h"
#include "base/errors.h"
#include "calls/stream_handle.h"
#include "kernels/kernel_argument.h"
#include "kernels/user_module.h"

typedef struct Kernel {
  skr_kernel handle;
  int32_t count;
  Parameter* parameters;
  size_t words; /* that the arguments' values take, when each starts a new one */
} Kernel;

static void kernel_free(void* pointer) {
  Kernel* kernel = pointer;
  if (kernel->handle != 0) {
    ignore_status(skr_kernel_release(kernel->handle));
  }
  ruby_xfree(kernel->parameters);
  ruby_xfree(kernel);
}

static const rb_data_type_t kernel_type = {
    .wrap_struct_name = "Skerry::Module::Kernel",
    .function = {.dfree = kernel_free},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

static size_t words_of(const Parameter* parameter) {
  return (parameter->bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

typedef struct Search {
  skr_module module;
  const char* name;
  Kernel* kernel;
} Search;

static skr_status find(void* context) {
  const Search* search = context;
  return skr_kernel_find(search->module, search->name, &search->kernel->handle);
}

static VALUE native_find_kernel(VALUE native, VALUE module, VALUE name) {
  (void)native;
  const VALUE object = rb_data_typed_object_zalloc(0, sizeof(Kernel), &kernel_type);
  Kernel* kernel = RTYPEDDATA_DATA(object);
  Search search = {module_handle(module), stable_text(&name), kernel};
  call_library(find, &search, COST_SLOW);
  RB_GC_GUARD(name);

  check_status(skr_kernel_parameter_count(kernel->handle, &kernel->count));
  kernel->parameters = ALLOC_N(Parameter, kernel->count);
  for (int32_t i = 0; i < kernel->count; ++i) {
    skr_parameter_info info = {.size = sizeof info};
    check_status(skr_kernel_parameter(kernel->handle, i, &info));
    kernel->parameters[i] = (Parameter){info.bytes, info.kind, i};
    kernel->words += words_of(&kernel->parameters[i]);
  }
  return rb_obj_reveal(object, handle_class);
}

static int64_t integer_from_ruby(const char* keyword, VALUE value) {
  if (!RB_INTEGER_TYPE_P(value)) {
    rb_raise(rb_eTypeError, "%s: takes Integers, not %+" PRIsVALUE, keyword, value);
  }
  return NUM2LL(value);
}

/* Gives whether there are any: to the library, a y or a z of 0 means 1. */
static bool extents_from_ruby(const char* keyword, VALUE value, int64_t* extents) {
  const bool is_list = RB_TYPE_P(value, T_ARRAY);
  const long count = is_list ? RARRAY_LEN(value) : 1;
  if (count < 1 || count > 3) {
    rb_raise(rb_eArgError, "%s: takes 1 to 3 extents, not %+" PRIsVALUE, keyword, value);
  }
  bool any = true;
  for (long i = 0; i < count; ++i) {
    extents[i] = integer_from_ruby(keyword, is_list ? RARRAY_AREF(value, i) : value);
    any = any && extents[i] != 0;
  }
  return any;
}

typedef struct Launch {
  const Kernel* kernel;
  skr_launch_options options;
  skr_argument* arguments;
  long written_count;
  NArray** written; /* the owners of the arrays that it may write to */
} Launch;

static skr_status launch_kernel(void* context) {
  const Launch* launch = context;
  const skr_status status = skr_kernel_launch(launch->kernel->handle, &launch->options,
                                              launch->kernel->count, launch->arguments);
  for (long i = 0; i < launch->written_count; ++i) {
    atomic_fetch_add(&launch->written[i]->writes, 1);
  }
  return status;
}

static void options_from_ruby(VALUE grid, VALUE block, VALUE shared, VALUE stream,
                              skr_launch_options* options) {
  options->size = sizeof *options;
  if (!extents_from_ruby("grid", grid, options->grid) && options->grid[0] > 0) {
    options->grid[0] = 0;
  }
  if (!extents_from_ruby("block", block, options->block)) {
    rb_raise(rb_eArgError, "a block of %+" PRIsVALUE " has no threads", block);
  }
  options->shared_bytes = integer_from_ruby("shared", shared);
  options->stream = NIL_P(stream) ? 0 : stream_handle(stream);
}

/* Converts `values`, and replaces each selection among them with its elements. Gives the cost of
 * the arrays that are still to be computed. */
static Cost take_arguments(Launch* launch, VALUE name, VALUE values, uint64_t* words) {
  Cost cost = COST_SLOW;
  for (int32_t i = 0; i < launch->kernel->count; ++i) {
    const Parameter* parameter = &launch->kernel->parameters[i];
    VALUE value = rb_ary_entry(values, i);
    if (!is_narray(value) || parameter->kind == SKR_PARAMETER_FLOAT) {
      value_for_kernel(name, parameter, value, words);
      launch->arguments[i] = (skr_argument){SKR_ARGUMENT_VALUE, 0, words, parameter->bytes};
      words += words_of(parameter);
      continue;
    }
    const bool writable = kernel_may_write(value);
    NArray* array = array_for_kernel(&value, writable);
    rb_ary_store(values, i, value);
    launch->arguments[i] = (skr_argument){
        .kind = writable ? SKR_ARGUMENT_ARRAY : SKR_ARGUMENT_CONST_ARRAY, .array = array->handle};
    NArray* owner = narray_owner(array);
    if (writable) {
      launch->written[launch->written_count++] = owner;
    }
    if (!owner->computed) {
      cost = cost_of_both(cost, evaluation_cost(array));
      owner->computed = true;
    }
  }
  return cost;
}

/* `bound` has the arrays that the kernel may write to through its module's symbols. Nothing else
 * may change it or `values`. */
static VALUE native_launch(VALUE native, VALUE handle, VALUE name, VALUE values, VALUE bound,
                           VALUE grid, VALUE block, VALUE shared, VALUE stream) {
  (void)native;
  const Kernel* kernel = rb_check_typeddata(handle, &kernel_type);
  Check_Type(values, T_ARRAY);
  Check_Type(bound, T_ARRAY);
  if (RARRAY_LEN(values) != kernel->count) {
    rb_raise(rb_eArgError, "wrong number of arguments for %" PRIsVALUE " (given %ld, expected %d)",
             name, RARRAY_LEN(values), kernel->count);
  }
  Launch launch = {.kernel = kernel};
  options_from_ruby(grid, block, shared, stream, &launch.options);

  const long bound_count = RARRAY_LEN(bound);
  VALUE buffers[3] = {0};
  uint64_t* words = ALLOCV_N(uint64_t, buffers[0], kernel->words + 1);
  launch.arguments = ALLOCV_N(skr_argument, buffers[1], kernel->count + 1);
  launch.written = ALLOCV_N(NArray*, buffers[2], kernel->count + bound_count + 1);
  for (long i = 0; i < bound_count; ++i) {
    narray_check_writable(RARRAY_AREF(bound, i)); /* It may have been frozen since. */
    launch.written[launch.written_count++] = narray_owner(narray_of(RARRAY_AREF(bound, i)));
  }
  const Cost cost = take_arguments(&launch, name, values, words);
  call_to_write_all(launch.written, launch.written_count, launch_kernel, &launch, cost);
  for (int i = 0; i < 3; ++i) {
    if (buffers[i] != 0) {
      ALLOCV_END(buffers[i]);
    }
  }
  RB_GC_GUARD(values);
  RB_GC_GUARD(bound);
  return Qnil;
}

void define_launch(VALUE native) {
  rb_define_singleton_method(native, "find_kernel", native_find_kernel, 2);
  rb_define_singleton_method(native, "launch", native_launch, 8);
}
