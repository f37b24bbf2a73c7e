#include "operations/regions.h"

#include "arrays/results.h"

/* Each maker uses the fields that it needs. */
typedef struct Survey {
  skr_array array;
  skr_array values;
  int32_t choice; /* a connectivity, a measure or a type */
  int64_t count;  /* of spacings or labels */
  const double* sampling;
  int64_t* found; /* the number of labels */
} Survey;

/* `values` may be nil. Results and scratch memory take about `bytes` for each element. */
static VALUE survey(Maker maker, Survey asked, VALUE array, VALUE values, int64_t bytes) {
  const int64_t count = narray_of(array)->count;
  Cost cost = {.bytes = count <= INT64_MAX / bytes ? count * bytes : 0};
  asked.array = optional_operand(&array, &cost);
  asked.values = optional_operand(&values, &cost);
  const VALUE result = narray_make(Qnil, maker, &asked, cost);
  RB_GC_GUARD(array);
  RB_GC_GUARD(values);
  return result;
}

static skr_status make_labels(const void* context, skr_array* result) {
  const Survey* asked = context;
  return skr_label(asked->array, asked->choice, result, asked->found);
}

static VALUE native_label(VALUE native, VALUE mask, VALUE connectivity) {
  (void)native;
  int64_t count = 0;
  const Survey asked = {.choice = NUM2INT(connectivity), .found = &count};
  const VALUE labels = survey(make_labels, asked, mask, Qnil, 4);
  return rb_assoc_new(labels, LL2NUM(count));
}

static skr_status make_filled(const void* context, skr_array* result) {
  const Survey* asked = context;
  return skr_fill_holes(asked->array, asked->choice, result);
}

static VALUE native_fill_holes(VALUE native, VALUE mask, VALUE connectivity) {
  (void)native;
  return survey(make_filled, (Survey){.choice = NUM2INT(connectivity)}, mask, Qnil, 1);
}

static skr_status make_distances(const void* context, skr_array* result) {
  const Survey* asked = context;
  return skr_distance_transform(asked->array, (int32_t)asked->count, asked->sampling, asked->choice,
                                result);
}

static VALUE native_distance_transform(VALUE native, VALUE type, VALUE mask, VALUE spacings) {
  (void)native;
  Check_Type(spacings, T_ARRAY);
  Survey asked = {.choice = dtype_of_class(type)->code, .count = RARRAY_LENINT(spacings)};
  VALUE buffer = 0;
  double* sampling = ALLOCV_N(double, buffer, asked.count);
  for (long axis = 0; axis < asked.count; ++axis) {
    sampling[axis] = NUM2DBL(rb_ary_entry(spacings, axis));
  }
  asked.sampling = sampling;
  const VALUE distances = survey(make_distances, asked, mask, Qnil, 8);
  ALLOCV_END(buffer);
  return distances;
}

static skr_status make_measure(const void* context, skr_array* result) {
  const Survey* asked = context;
  return skr_measure_labels(asked->choice, asked->array, asked->count, asked->values, result);
}

/* `measure` is the number of a skr_measure. */
static VALUE native_measure_labels(VALUE native, VALUE measure, VALUE labels, VALUE count,
                                   VALUE values) {
  (void)native;
  const Survey asked = {.choice = NUM2INT(measure), .count = NUM2LL(count)};
  return survey(make_measure, asked, labels, values, 1);
}

void define_regions(VALUE native) {
  rb_define_singleton_method(native, "label", native_label, 2);
  rb_define_singleton_method(native, "fill_holes", native_fill_holes, 2);
  rb_define_singleton_method(native, "distance_transform", native_distance_transform, 3);
  rb_define_singleton_method(native, "measure_labels", native_measure_labels, 4);
}
