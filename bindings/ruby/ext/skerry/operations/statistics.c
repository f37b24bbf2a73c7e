#include "operations/statistics.h"

#include "arrays/results.h"

/* Each maker uses the fields that it needs. */
typedef struct Question {
  skr_array array;
  skr_array weights;
  skr_array row; /* edges, or a sorted row */
  skr_dtype dtype;
  int64_t count; /* of percentiles or bins */
  const double* numbers;
  skr_rank_options options;
  skr_side side;
  bool wanted[MOST_RESULTS];
} Question;

/* `weights` and `row` may be nil. */
static VALUE ask(Maker maker, Question question, VALUE array, VALUE weights, VALUE row) {
  const bool fits = question.count >= 0 && question.count <= INT64_MAX / 8;
  Cost cost = {.bytes = fits ? 8 * question.count : 0};
  question.array = optional_operand(&array, &cost);
  question.weights = optional_operand(&weights, &cost);
  question.row = optional_operand(&row, &cost);
  const VALUE result = narray_make(Qnil, maker, &question, cost);
  RB_GC_GUARD(array);
  RB_GC_GUARD(weights);
  RB_GC_GUARD(row);
  return result;
}

/* `axes` is nil for all of them, and `nan` is :spreads, :skipped or :last. */
static Question rank_question(VALUE type, VALUE axes, VALUE keepdims, VALUE nan, Shape* list) {
  Question question = {.dtype = dtype_of_class(type)->code,
                       .options = {.size = sizeof question.options, .keepdims = RTEST(keepdims)}};
  if (nan != ID2SYM(rb_intern("spreads"))) {
    question.options.nan = nan == ID2SYM(rb_intern("last")) ? SKR_NAN_LAST : SKR_NAN_SKIPPED;
  }
  if (!NIL_P(axes)) {
    axes_from_ruby(axes, list);
    question.options.axes = list->extents;
    question.options.axis_count = list->rank;
  }
  return question;
}

static skr_status make_median(const void* context, skr_array* result) {
  const Question* asked = context;
  return skr_median(asked->array, asked->dtype, &asked->options, result);
}

static VALUE native_median(VALUE native, VALUE type, VALUE array, VALUE axes, VALUE keepdims,
                           VALUE nan) {
  (void)native;
  Shape list;
  return ask(make_median, rank_question(type, axes, keepdims, nan, &list), array, Qnil, Qnil);
}

static skr_status make_percentile(const void* context, skr_array* result) {
  const Question* asked = context;
  return skr_percentile(asked->array, (int32_t)asked->count, asked->numbers, asked->dtype,
                        &asked->options, result);
}

static VALUE native_percentile(VALUE native, VALUE type, VALUE array, VALUE percents, VALUE axes,
                               VALUE keepdims, VALUE nan) {
  (void)native;
  Check_Type(percents, T_ARRAY);
  Shape list;
  Question question = rank_question(type, axes, keepdims, nan, &list);
  question.count = RARRAY_LENINT(percents);
  VALUE buffer = 0;
  double* numbers = ALLOCV_N(double, buffer, question.count);
  for (long i = 0; i < question.count; ++i) {
    numbers[i] = NUM2DBL(rb_ary_entry(percents, i));
  }
  question.numbers = numbers;
  const VALUE result = ask(make_percentile, question, array, Qnil, Qnil);
  ALLOCV_END(buffer);
  return result;
}

static skr_status make_bincount(const void* context, skr_array* result) {
  const Question* asked = context;
  return skr_bincount(asked->array, asked->weights, asked->count, asked->dtype, result);
}

static VALUE native_bincount(VALUE native, VALUE type, VALUE array, VALUE weights, VALUE least) {
  (void)native;
  const Question question = {.dtype = dtype_of_class(type)->code, .count = NUM2LL(least)};
  return ask(make_bincount, question, array, weights, Qnil);
}

static skr_status make_histogram_by_edges(const void* context, skr_array* result) {
  const Question* asked = context;
  return skr_histogram_by_edges(asked->array, asked->weights, asked->row, asked->dtype, result);
}

static VALUE native_histogram_by_edges(VALUE native, VALUE type, VALUE array, VALUE weights,
                                       VALUE edges) {
  (void)native;
  return ask(make_histogram_by_edges, (Question){.dtype = dtype_of_class(type)->code}, array,
             weights, edges);
}

static skr_status make_places(const void* context, skr_array* result) {
  const Question* asked = context;
  return skr_search_sorted(asked->row, asked->array, asked->side, result);
}

static VALUE native_search_sorted(VALUE native, VALUE sorted, VALUE values, VALUE right) {
  (void)native;
  const Question question = {.side = RTEST(right) ? SKR_SIDE_RIGHT : SKR_SIDE_LEFT};
  return ask(make_places, question, values, Qnil, sorted);
}

/* As `ask`, for an Array of `count` results. */
static VALUE ask_for_several(int count, Maker maker, Question question, VALUE array,
                             VALUE weights) {
  Cost cost = {0};
  question.array = optional_operand(&array, &cost);
  question.weights = optional_operand(&weights, &cost);
  const VALUE results = narray_make_several(count, maker, &question, cost);
  RB_GC_GUARD(array);
  RB_GC_GUARD(weights);
  return results;
}

static skr_status make_histogram(const void* context, skr_array* results) {
  const Question* asked = context;
  return skr_histogram(asked->array, asked->weights, asked->count, asked->numbers, asked->dtype,
                       &results[0], &results[1]);
}

/* Gives the totals and the edges. The ends are both nil for the elements' own range. */
static VALUE native_histogram(VALUE native, VALUE type, VALUE array, VALUE weights, VALUE bins,
                              VALUE first, VALUE last) {
  (void)native;
  Question question = {.dtype = dtype_of_class(type)->code, .count = NUM2LL(bins)};
  double range[2] = {0};
  if (!NIL_P(first) || !NIL_P(last)) {
    range[0] = NUM2DBL(first);
    range[1] = NUM2DBL(last);
    question.numbers = range;
  }
  return ask_for_several(2, make_histogram, question, array, weights);
}

static skr_status make_unique(const void* context, skr_array* results) {
  const Question* asked = context;
  skr_array* outputs[MOST_RESULTS];
  for (int i = 0; i < MOST_RESULTS; ++i) {
    outputs[i] = asked->wanted[i] ? &results[i] : NULL;
  }
  return skr_unique(asked->array, outputs[0], outputs[3], outputs[2], outputs[1]);
}

/* Gives the values and then the other three, or nil for one that isn't wanted. */
static VALUE native_unique(VALUE native, VALUE array, VALUE first, VALUE inverse, VALUE counts) {
  (void)native;
  const Question question = {.wanted = {true, RTEST(first), RTEST(inverse), RTEST(counts)}};
  return ask_for_several(4, make_unique, question, array, Qnil);
}

void define_statistics(VALUE native) {
  rb_define_singleton_method(native, "median", native_median, 5);
  rb_define_singleton_method(native, "percentile", native_percentile, 6);
  rb_define_singleton_method(native, "bincount", native_bincount, 4);
  rb_define_singleton_method(native, "histogram", native_histogram, 6);
  rb_define_singleton_method(native, "histogram_by_edges", native_histogram_by_edges, 4);
  rb_define_singleton_method(native, "unique", native_unique, 4);
  rb_define_singleton_method(native, "search_sorted", native_search_sorted, 3);
}
