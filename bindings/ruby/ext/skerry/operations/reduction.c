#include "operations/reduction.h"

#include "arrays/element.h"

/* In the order of skr_reduction. */
static const char* const reduction_names[] = {
    "sum",  "product", "mean",   "variance", "stddev",  "min", "max", "fmin",
    "fmax", "argmin",  "argmax", "argfmin",  "argfmax", "any", "all", "count"};
enum { REDUCTION_COUNT = sizeof reduction_names / sizeof reduction_names[0] };
static ID reduction_ids[REDUCTION_COUNT];

/* Multiply-adds. Small matrices can keep a core busy for long. */
enum { SLOW_PRODUCTS = 1 << 20 };

static skr_reduction reduction_named(VALUE name) {
  const ID id = rb_sym2id(name);
  for (skr_reduction reduction = 0; reduction < REDUCTION_COUNT; ++reduction) {
    if (reduction_ids[reduction] == id) {
      return reduction;
    }
  }
  rb_raise(rb_eArgError, "%+" PRIsVALUE " names no reduction", name);
}

/* Each maker uses the fields that it needs. */
typedef struct Sweep {
  skr_array array;
  skr_reduction reduction;
  skr_dtype dtype;
  int64_t axis;
  int64_t order;
  skr_reduce_options options;
} Sweep;

static VALUE sweep_over(VALUE value, Maker maker, Sweep sweep) {
  NArray* array = narray_contents(&value);
  sweep.array = array->handle;
  const VALUE result = narray_make(Qnil, maker, &sweep, evaluation_cost(array));
  RB_GC_GUARD(value);
  return result;
}

static skr_status make_reduction(const void* context, skr_array* result) {
  const Sweep* sweep = context;
  return skr_reduce(sweep->reduction, sweep->array, sweep->dtype, &sweep->options, result);
}

bool all_non_zero(const DType* dtype, VALUE array) {
  const Sweep sweep = {
      .reduction = SKR_REDUCE_ALL, .dtype = dtype->code, .options = {.size = sizeof sweep.options}};
  return extract(sweep_over(array, make_reduction, sweep)) == INT2FIX(1);
}

/* `axes` is nil for all of them. A variance is the sample's. */
static VALUE native_reduce(VALUE native, VALUE name, VALUE type, VALUE array, VALUE axes,
                           VALUE keepdims) {
  (void)native;
  Sweep sweep = {.reduction = reduction_named(name),
                 .dtype = dtype_of_class(type)->code,
                 .options = {.size = sizeof sweep.options, .keepdims = RTEST(keepdims)}};
  if (sweep.reduction == SKR_REDUCE_VARIANCE || sweep.reduction == SKR_REDUCE_STDDEV) {
    sweep.options.correction = 1;
  }
  Shape list;
  if (!NIL_P(axes)) {
    axes_from_ruby(axes, &list);
    sweep.options.axes = list.extents;
    sweep.options.axis_count = list.rank;
  }
  return sweep_over(array, make_reduction, sweep);
}

static skr_status make_cumulation(const void* context, skr_array* result) {
  const Sweep* sweep = context;
  return skr_cumulate(sweep->reduction, sweep->array, sweep->axis, sweep->dtype, result);
}

static VALUE native_cumulate(VALUE native, VALUE name, VALUE type, VALUE array, VALUE axis) {
  (void)native;
  return sweep_over(array, make_cumulation,
                    (Sweep){.reduction = reduction_named(name),
                            .dtype = dtype_of_class(type)->code,
                            .axis = NUM2LL(axis)});
}

static skr_status make_difference(const void* context, skr_array* result) {
  const Sweep* sweep = context;
  return skr_diff(sweep->array, sweep->order, sweep->axis, sweep->dtype, result);
}

static VALUE native_diff(VALUE native, VALUE type, VALUE array, VALUE order, VALUE axis) {
  (void)native;
  return sweep_over(
      array, make_difference,
      (Sweep){.dtype = dtype_of_class(type)->code, .axis = NUM2LL(axis), .order = NUM2LL(order)});
}

static skr_status make_sorted(const void* context, skr_array* result) {
  const Sweep* sweep = context;
  return skr_sort(sweep->array, sweep->axis, result);
}

static VALUE native_sort(VALUE native, VALUE array, VALUE axis) {
  (void)native;
  return sweep_over(array, make_sorted, (Sweep){.axis = NUM2LL(axis)});
}

static skr_status make_sort_indices(const void* context, skr_array* result) {
  const Sweep* sweep = context;
  return skr_sort_indices(sweep->array, sweep->axis, result);
}

static VALUE native_sort_indices(VALUE native, VALUE array, VALUE axis) {
  (void)native;
  return sweep_over(array, make_sort_indices, (Sweep){.axis = NUM2LL(axis)});
}

typedef struct Product {
  skr_array left;
  skr_array right;
  skr_dtype dtype;
} Product;

static skr_status make_product(const void* context, skr_array* result) {
  const Product* product = context;
  return skr_matmul(product->left, product->right, product->dtype, result);
}

/* A column times a row is far larger than either. */
static Cost product_cost(NArray* left, NArray* right, const DType* dtype) {
  const double inner =
      left->count > 0 && left->rank > 0 ? (double)left->extents[left->rank - 1] : 1;
  const double products = (double)left->count * (double)right->count / inner;
  const double bytes = products / inner * (double)dtype->bytes;
  const Cost result = {bytes < 0x1p62 ? (int64_t)bytes : INT64_MAX, products > SLOW_PRODUCTS};
  return cost_of_both(result, cost_of_both(evaluation_cost(left), evaluation_cost(right)));
}

static VALUE native_matmul(VALUE native, VALUE type, VALUE first, VALUE second) {
  (void)native;
  const DType* dtype = dtype_of_class(type);
  NArray* left = narray_contents(&first);
  NArray* right = narray_contents(&second);
  const Product product = {left->handle, right->handle, dtype->code};
  const VALUE result = narray_make(Qnil, make_product, &product, product_cost(left, right, dtype));
  RB_GC_GUARD(first);
  RB_GC_GUARD(second);
  return result;
}

void define_reduction(VALUE native) {
  for (int i = 0; i < REDUCTION_COUNT; ++i) {
    reduction_ids[i] = rb_intern(reduction_names[i]);
  }
  rb_define_singleton_method(native, "reduce", native_reduce, 5);
  rb_define_singleton_method(native, "cumulate", native_cumulate, 4);
  rb_define_singleton_method(native, "diff", native_diff, 4);
  rb_define_singleton_method(native, "sort", native_sort, 2);
  rb_define_singleton_method(native, "sort_indices", native_sort_indices, 2);
  rb_define_singleton_method(native, "matmul", native_matmul, 3);
}
