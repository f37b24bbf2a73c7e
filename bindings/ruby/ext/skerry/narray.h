/* Skerry::NArray: a Ruby object that owns one array handle. */
#pragma once

#include "call.h"
#include "dtype.h"
#include "shape.h"

enum { CACHED_RANK = 4 };

/* It holds no Ruby object, so the GC has nothing to mark or move. */
typedef struct NArray {
  skr_array handle; /* 0 until initialised, and then fixed */
  const DType* dtype;
  int64_t count;
  int32_t rank;
  skr_device first_device;      /* where it was placed; Skerry may move it later */
  int64_t extents[CACHED_RANK]; /* if the rank is no higher */
} NArray;

bool is_narray(VALUE value);

/* Raises unless `value` is an initialised array. The result lasts as long as `value`. */
const NArray* narray_of(VALUE value);

void narray_shape(const NArray* array, Shape* shape);

static inline int64_t narray_bytes(const NArray* array) {
  return array->count * array->dtype->bytes;
}

/* The cost of a call that computes the array: on a GPU even a small one may compile or wait. */
static inline Cost evaluation_cost(const NArray* array) {
  return (Cost){narray_bytes(array), array->first_device != SKR_DEVICE_CPU};
}

/* Work, as call.h describes it, whose product is a new handle. */
typedef skr_status (*Maker)(const void* context, skr_array* result);

/* An object that owns what `maker` makes. For a `ruby_class` of nil, the result's type decides. */
VALUE narray_make(VALUE ruby_class, Maker maker, const void* context, Cost cost);

/* Moves the handle of `made`, which nothing else may refer to, into the uninitialised `self`. */
VALUE narray_initialize(VALUE self, VALUE made);

/* Defines NArray and the class of each element type, and returns NArray. */
VALUE define_narray(VALUE skerry);
