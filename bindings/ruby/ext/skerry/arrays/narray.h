/* Skerry::NArray: a Ruby object that owns one array handle, or stands for a selection. */
#pragma once

#include <stdatomic.h>

#include "base/dtype.h"
#include "base/shape.h"
#include "calls/call.h"

enum { INLINE_RANK = 4 };
enum { MARKED_INPLACE = 2 }; /* it takes the results of operations on it */

typedef struct NArray {
  /* Native gems read these as Numo's narray_t: see numo_api/abi.h. */
  uint8_t rank;
  uint8_t form;
  uint8_t order;
  uint8_t marks;
  uint16_t element_bytes;
  int64_t count;
  int64_t* extents; /* `few_extents`, if they fit there */
  VALUE reduced_axes;
  void* data; /* only while a gem has a pointer to it */

  skr_array handle;   /* only reshape! replaces it; 0 for a selection */
  const DType* dtype; /* NULL until initialised */
  int64_t few_extents[INLINE_RANK];

  VALUE owner; /* for a view or a selection, the array whose storage it shows; otherwise false */
  VALUE selection; /* the Skerry::Selection that picks its elements, or false */
  /* Every write must add to this when it is done, which tells selections to gather again. It and
   * the next four are kept in the owner. */
  atomic_uint_fast64_t writes;
  VALUE loans;                /* a Hash of those that are tied to it, or false */
  atomic_int outside_writers; /* while there are any, it may change at any time */
  bool computed;              /* a guess that no work on the storage is pending */
  uint8_t lazy_writes;        /* how many more small writes may leave it pending */

  bool repeats; /* it is a broadcast or overlapping windows, or was taken from them */
  bool on_gpu;  /* it was placed there; Skerry may move it later */
} NArray;

/* Not const, since Numo's C API gives it a parent. */
extern rb_data_type_t narray_type;

static inline bool is_narray(VALUE value) {
  return RB_TYPE_P(value, T_DATA) && RTYPEDDATA_P(value) && RTYPEDDATA_TYPE(value) == &narray_type;
}

NORETURN(void narray_reject(VALUE value));

/* Raises unless `value` is an initialised array. The result lasts as long as `value`. */
static inline NArray* narray_of(VALUE value) {
  NArray* array = is_narray(value) ? RTYPEDDATA_DATA(value) : NULL;
  if (array == NULL || array->dtype == NULL) {
    narray_reject(value);
  }
  return array;
}

/* The same for reading the elements, so the result has a handle. A selection in `*value` is
 * replaced with an array of its elements, which the caller must keep alive. */
static inline NArray* narray_contents(VALUE* value) {
  NArray* array = narray_of(*value);
  if (!RTEST(array->selection)) {
    return array;
  }
  *value = rb_funcall(array->selection, rb_intern("read"), 0);
  return narray_of(*value);
}

/* Raises if the array is frozen, or may not be written to for another reason. */
void narray_check_writable(VALUE value);

static inline NArray* narray_owner(NArray* array) {
  return RTEST(array->owner) ? RTYPEDDATA_DATA(array->owner) : array;
}

/* Whether the elements lie in that order with no gaps, which those of a selection never do. */
bool narray_is_row_major(const NArray* array);
bool handle_is_row_major(skr_array handle);

/* Exchanges the handles and shapes of two arrays of one size. */
void narray_swap_shapes(NArray* first, NArray* second);

void narray_shape(const NArray* array, Shape* shape);
VALUE narray_ruby_shape(const NArray* array);

static inline int64_t narray_bytes(const NArray* array) {
  return array->count * array->dtype->bytes;
}

/* The cost of a call that reads or writes `count` of the array's elements. It may have to compute
 * the whole storage first, and on a GPU even a small call may compile or wait. */
static inline Cost access_cost(NArray* array, int64_t count) {
  const NArray* owner = narray_owner(array);
  const int64_t pending = owner->computed ? 0 : owner->count;
  return (Cost){(pending > count ? pending : count) * array->dtype->bytes, array->on_gpu};
}

static inline Cost evaluation_cost(NArray* array) { return access_cost(array, array->count); }

/* Work, as call.h describes it, whose product is a new handle. */
typedef skr_status (*Maker)(const void* context, skr_array* result);

/* An object that owns what `maker` makes, or nil if it succeeds without making anything. For a
 * `ruby_class` of nil, the result's type decides. */
VALUE narray_make(VALUE ruby_class, Maker maker, const void* context, Cost cost);

/* The same for a view of `parent`, which must have a handle. */
VALUE narray_make_view(VALUE parent, Maker maker, const void* context);

/* An array of `shape` whose elements `selection` picks from the storage that `parent` shows. */
VALUE narray_make_selection(VALUE parent, VALUE selection, const Shape* shape);

/* Moves the handle of `made`, which nothing else may refer to, into the uninitialised `self`. */
VALUE narray_initialize(VALUE self, VALUE made);

/* Whether any array has been placed on a GPU. */
bool has_used_gpu(void);

/* Defines NArray and the class of each element type, and returns NArray. */
VALUE define_narray(VALUE skerry);
