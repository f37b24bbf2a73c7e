/* What a gem that was compiled against Numo expects of it: the layouts that its macros read, and
 * the symbols that it imports. Only the symbols' names are Numo's. */
#pragma once

#include <ruby.h>
#include <stdbool.h>
#include <stdint.h>

#define NUMO_API __attribute__((visibility("default")))

enum { MOST_AXES = 32 };
enum { FORM_ROW_MAJOR_DATA = 1 };
enum { MARK_INPLACE = 2 };

/* The start of every array's typed data. Each array passes for row-major data of its own, since the
 * pointer that a gem asks for always leads to that. */
typedef struct Header {
  uint8_t rank;
  uint8_t form;
  uint8_t order;
  uint8_t marks;
  uint16_t element_bytes;
  size_t count;
  size_t* extents;
  VALUE reduced_axes;
  void* data;
} Header;

/* How a loop moves through one axis of an argument, in bytes, or in bits for a Bit. */
typedef struct Walk {
  ssize_t start; /* only the first axis has one */
  ssize_t step;
  size_t* offsets; /* always null, which says to use the step */
} Walk;

typedef struct LoopArgument {
  VALUE value;
  ssize_t element_size;
  char* data;
  int rank;
  size_t* extents;
  Walk* walks;
} LoopArgument;

/* What a gem's function is called with. */
typedef struct Loop {
  int argument_count;
  int rank;
  size_t* extents;
  LoopArgument* arguments;
  VALUE option;
  void* context;
  VALUE error_class; /* it sets this to fail */
} Loop;

enum {
  RUNS_LAST_AXIS = 1 << 0,
  KEEPS_AXES = 1 << 3,
  MAY_WORK_IN_PLACE = 1 << 4,
  RUNS_REDUCED_AXES = 1 << 6,
  EXTRACTS = 1 << 7,
  CUMULATES = 1 << 8
};

/* `type` is a class to cast to, nil for any, true for one that is written, or the Symbol of a
 * setting. The function itself goes through the last `rank` axes. */
typedef struct InputRule {
  VALUE type;
  int rank;
} InputRule;

/* `type` is a class, or the number of the input whose class it has. */
typedef struct OutputRule {
  VALUE type;
  int rank;
  size_t* extents;
} OutputRule;

typedef struct Function {
  void (*body)(Loop* loop);
  unsigned flags;
  int input_count;
  int output_count;
  InputRule* inputs;
  OutputRule* outputs;
} Function;

NUMO_API extern const rb_data_type_t na_data_type;
NUMO_API extern VALUE rb_mNumo, numo_cNArray, numo_cBit, numo_cRObject;
NUMO_API extern VALUE nary_eShapeError, nary_eDimensionError;
NUMO_API extern VALUE sym_reduce, sym_option, sym_init;

NUMO_API VALUE nary_new(VALUE type, int rank, size_t* extents);
NUMO_API VALUE nary_store(VALUE array, VALUE values);
NUMO_API unsigned nary_element_stride(VALUE array);
NUMO_API bool nary_test_reduce(VALUE axes, int axis);

static inline Header* header_of(VALUE array) {
  Header* header = rb_check_typeddata(array, &na_data_type);
  if (header->extents == NULL) {
    rb_raise(rb_eRuntimeError, "this %" PRIsVALUE " is uninitialized", rb_obj_class(array));
  }
  return header;
}

static inline bool is_array(VALUE value) { return rb_typeddata_is_kind_of(value, &na_data_type); }

static inline VALUE list_of(int count, const size_t* numbers) {
  const VALUE list = rb_ary_new_capa(count);
  for (int i = 0; i < count; ++i) {
    rb_ary_push(list, SIZET2NUM(numbers[i]));
  }
  return list;
}

/* The private module Skerry::NumoApi, which holds the parts that are written in Ruby. */
extern VALUE numo_api;

static inline char* address_of(VALUE loan) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return (char*)(uintptr_t)NUM2ULL(rb_funcall(loan, rb_intern("address"), 0));
}
