#include "conversion/nested.h"

#include <string.h>

#include "arrays/narray.h"
#include "base/errors.h"
#include "conversion/foreign.h"

static VALUE arithmetic_sequence_class;

bool is_sequence(VALUE value) {
  return !RB_SPECIAL_CONST_P(value) && !RB_TYPE_P(value, T_ARRAY) && !RB_TYPE_P(value, T_COMPLEX) &&
         (RTEST(rb_obj_is_kind_of(value, rb_cRange)) ||
          RTEST(rb_obj_is_kind_of(value, arithmetic_sequence_class)));
}

bool is_list(VALUE value) { return RB_TYPE_P(value, T_ARRAY) || is_sequence(value); }

static VALUE values_of_sequence(VALUE sequence) {
  rb_arithmetic_sequence_components_t parts;
  if (!rb_arithmetic_sequence_extract(sequence, &parts) || !is_number(parts.begin)) {
    rb_raise(rb_eTypeError, "%+" PRIsVALUE " doesn't start at a number", sequence);
  }
  const bool is_range = RTEST(rb_obj_is_kind_of(sequence, rb_cRange));
  const VALUE steps = is_range ? rb_funcall(sequence, rb_intern("step"), 1, INT2FIX(1)) : sequence;
  if (!FIXNUM_P(rb_funcall(steps, rb_intern("size"), 0))) {
    rb_raise(rb_eRangeError, "%+" PRIsVALUE " has too many values for an array", sequence);
  }
  return rb_convert_type(steps, T_ARRAY, "Array", "to_a");
}

/* The Array with its sequences written out; itself if it has none. */
static VALUE expand_sequences(VALUE list) {
  long first = 0;
  while (first < RARRAY_LEN(list) && !is_sequence(RARRAY_AREF(list, first))) {
    ++first;
  }
  if (first == RARRAY_LEN(list)) {
    return list;
  }
  const VALUE expanded = rb_ary_subseq(list, 0, first);
  for (long i = first; i < RARRAY_LEN(list); ++i) {
    const VALUE item = RARRAY_AREF(list, i);
    if (is_sequence(item)) {
      rb_ary_concat(expanded, values_of_sequence(item));
    } else {
      rb_ary_push(expanded, item);
    }
  }
  return expanded;
}

/* An Array without sequences if `item` has dimensions, and otherwise the element that it is. */
static VALUE normalize(VALUE item) {
  if (RB_TYPE_P(item, T_ARRAY)) {
    return expand_sequences(item);
  }
  if (!RB_TYPE_P(item, T_DATA)) {
    return item;
  }
  item = adopted(item);
  if (is_narray(item) || holds_objects(item)) {
    const VALUE values = rb_convert_type(item, T_ARRAY, "Array", "to_a");
    return rb_funcall(item, rb_intern("ndim"), 0) == INT2FIX(0) ? rb_ary_entry(values, 0) : values;
  }
  return item;
}

static void shape_of_first_items(VALUE list, Shape* shape) {
  shape->rank = 0;
  for (VALUE item = list; RB_TYPE_P(item, T_ARRAY); item = normalize(rb_ary_entry(item, 0))) {
    if (shape->rank == SKR_MAX_RANK) {
      rb_raise(rb_eArgError, "the Array contains itself, or is nested more than %d deep",
               SKR_MAX_RANK);
    }
    shape->extents[shape->rank++] = RARRAY_LEN(item);
  }
}

typedef struct Packing {
  const DType* dtype;
  const Shape* shape;
  char* next;
  int64_t index[SKR_MAX_RANK];
} Packing;

/* The item at hand, as "[1][0]". */
static VALUE position(const Packing* packing, int32_t depth) {
  const VALUE text = rb_str_new_cstr("");
  for (int32_t axis = 0; axis < depth; ++axis) {
    rb_str_catf(text, "[%" PRId64 "]", packing->index[axis]);
  }
  return text;
}

static VALUE describe_length(int64_t length) {
  return length < 0 ? rb_str_new_cstr("a number")
                    : rb_sprintf("an Array of length %" PRId64, length);
}

NORETURN(static void reject(const Packing* packing, int32_t depth, VALUE item));
static void reject(const Packing* packing, int32_t depth, VALUE item) {
  const bool nested = RB_TYPE_P(item, T_ARRAY);
  if (!nested && !is_element(packing->dtype, item)) {
    rb_raise(rb_eTypeError, "the item at %" PRIsVALUE " is of class %" PRIsVALUE ", not %s",
             position(packing, depth), rb_obj_class(item), element_noun(packing->dtype));
  }
  const Shape* shape = packing->shape;
  rb_raise(shape_error,
           "ragged Array: the item at %" PRIsVALUE " is %" PRIsVALUE
           ", but the first at that depth is %" PRIsVALUE,
           position(packing, depth), describe_length(nested ? RARRAY_LEN(item) : -1),
           describe_length(depth < shape->rank ? shape->extents[depth] : -1));
}

/* A Numeric's `to_f` may change the Arrays meanwhile, so only the shape bounds the loop. */
static void pack(Packing* packing, int32_t depth, VALUE item) {
  if (depth == packing->shape->rank) {
    if (!is_element(packing->dtype, item)) {
      reject(packing, depth, item);
    }
    const Element element = element_from_ruby(packing->dtype, item);
    memcpy(packing->next, &element, (size_t)packing->dtype->bytes);
    packing->next += packing->dtype->bytes;
    return;
  }
  const int64_t extent = packing->shape->extents[depth];
  if (!RB_TYPE_P(item, T_ARRAY) || RARRAY_LEN(item) != extent) {
    reject(packing, depth, item);
  }
  for (int64_t i = 0; i < extent; ++i) {
    packing->index[depth] = i;
    pack(packing, depth + 1, normalize(rb_ary_entry(item, i)));
  }
}

VALUE pack_rectangular(VALUE list, const DType* dtype, Shape* shape) {
  const VALUE items = is_sequence(list) ? values_of_sequence(list) : normalize(list);
  shape_of_first_items(items, shape);
  VALUE packed = rb_str_tmp_new(shape_bytes(shape, dtype->bytes));
  Packing packing = {.dtype = dtype, .shape = shape, .next = RSTRING_PTR(packed)};
  pack(&packing, 0, items);
  return RB_GC_GUARD(packed);
}

enum {
  SMALL_INTEGERS = 1,
  LARGE_INTEGERS = 2,
  FLOATS = 4,
  COMPLEXES = 8,
  OTHERS = 16,
  TOO_DEEP = 32
};

static int kinds_in(VALUE item, int32_t depth) {
  if (FIXNUM_P(item)) {
    const long number = FIX2LONG(item);
    return number >= INT32_MIN && number <= INT32_MAX ? SMALL_INTEGERS : LARGE_INTEGERS;
  }
  if (RB_FLOAT_TYPE_P(item)) {
    return FLOATS;
  }
  if (!RB_TYPE_P(item, T_ARRAY)) {
    return RB_TYPE_P(item, T_COMPLEX) ? COMPLEXES : OTHERS;
  }
  if (depth == SKR_MAX_RANK) {
    return TOO_DEEP;
  }
  int kinds = 0;
  for (long i = 0; i < RARRAY_LEN(item) && kinds < TOO_DEEP; ++i) {
    kinds |= kinds_in(RARRAY_AREF(item, i), depth + 1);
  }
  return kinds;
}

const DType* dtype_of_plain_numbers(VALUE value) {
  const int kinds = kinds_in(value, 0);
  if (kinds >= OTHERS) {
    return NULL;
  }
  if (kinds >= FLOATS) {
    return dtype_of_code(kinds >= COMPLEXES ? SKR_CF64 : SKR_F64);
  }
  return dtype_of_code(kinds >= LARGE_INTEGERS ? SKR_I64 : SKR_I32);
}

bool holds_complex(VALUE value) { return (kinds_in(value, 0) & COMPLEXES) != 0; }

void prepare_nested(void) {
  rb_global_variable(&arithmetic_sequence_class);
  arithmetic_sequence_class = rb_path2class("Enumerator::ArithmeticSequence");
}
