#include "arrays/results.h"

#include "base/errors.h"

skr_status share_row_major(skr_array array, skr_array* result) {
  if (handle_is_row_major(array)) {
    return skr_array_share(array, result);
  }
  skr_array_info info = {.size = sizeof info};
  const skr_status status = skr_array_describe(array, &info);
  if (status != SKR_OK) {
    return status;
  }
  return skr_apply(SKR_OP_COPY, 1, &array, info.dtype, result);
}

/* Each handle waits here until an object takes it. */
typedef struct Results {
  int count;
  Maker maker;
  const void* context;
  Cost cost;
  skr_array handles[MOST_RESULTS];
} Results;

static skr_status make_all(void* context) {
  Results* results = context;
  return results->maker(results->context, results->handles);
}

static skr_status take_one(const void* handle, skr_array* result) {
  return share_row_major(*(const skr_array*)handle, result);
}

static VALUE collect(VALUE argument) {
  Results* results = (Results*)argument;
  call_library(make_all, results, results->cost);
  const VALUE arrays = rb_ary_new_capa(results->count);
  for (int i = 0; i < results->count; ++i) {
    const skr_array* handle = &results->handles[i];
    rb_ary_push(arrays, *handle == 0 ? Qnil : narray_make(Qnil, take_one, handle, (Cost){0}));
  }
  return arrays;
}

static VALUE release(VALUE argument) {
  const Results* results = (const Results*)argument;
  for (int i = 0; i < results->count; ++i) {
    if (results->handles[i] != 0) {
      ignore_status(skr_array_release(results->handles[i]));
    }
  }
  return Qnil;
}

VALUE narray_make_several(int count, Maker maker, const void* context, Cost cost) {
  Results results = {count, maker, context, cost, {0}};
  return rb_ensure(collect, (VALUE)&results, release, (VALUE)&results);
}

skr_array optional_operand(VALUE* value, Cost* cost) {
  if (NIL_P(*value)) {
    return 0;
  }
  NArray* array = narray_contents(value);
  *cost = cost_of_both(*cost, evaluation_cost(array));
  return array->handle;
}
