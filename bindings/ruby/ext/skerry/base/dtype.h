/* The element types, their Ruby classes, and the conversion of single elements. */
#pragma once

#include <ruby.h>
#include <stdbool.h>

#include "skerry/skerry.h"

/* Room for one element of any type. */
typedef uint64_t Element;

typedef enum Kind { KIND_BIT, KIND_SIGNED, KIND_UNSIGNED, KIND_FLOAT } Kind;

typedef struct DType {
  const char* name; /* the class's, under Skerry */
  skr_dtype code;
  Kind kind;
  int64_t bytes;
  VALUE ruby_class;
} DType;

/* NULL for a type that has no class. */
const DType* dtype_of_code(skr_dtype code);

/* The type of a class or its subclass. Raises for NArray itself. */
const DType* dtype_of_class(VALUE ruby_class);

static inline bool is_integer_type(const DType* dtype) {
  return dtype->kind == KIND_SIGNED || dtype->kind == KIND_UNSIGNED;
}

/* Whether it is any Numeric but a Complex. */
bool is_number(VALUE value);

/* Whether `element_from_ruby` takes it: a number, or true or false for a Bit. */
static inline bool is_element(const DType* dtype, VALUE value) {
  return is_number(value) || (dtype->kind == KIND_BIT && (value == Qtrue || value == Qfalse));
}

/* The element is in the result's first `dtype->bytes` bytes, and the rest are zero. */
Element element_from_ruby(const DType* dtype, VALUE value);

VALUE element_to_ruby(const DType* dtype, const void* element);

void define_dtypes(VALUE skerry, VALUE narray, rb_alloc_func_t allocate);
