/* The element types, their Ruby classes, and the conversion of single elements. */
#pragma once

#include <ruby.h>
#include <stdbool.h>

#include "skerry/skerry.h"

/* Room for one element of any type. */
typedef struct Element {
  uint64_t low, high;
} Element;

static inline bool same_bits(Element left, Element right) {
  return left.low == right.low && left.high == right.high;
}

typedef enum Kind { KIND_BIT, KIND_SIGNED, KIND_UNSIGNED, KIND_FLOAT, KIND_COMPLEX } Kind;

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

static inline bool is_inexact_type(const DType* dtype) {
  return dtype->kind == KIND_FLOAT || dtype->kind == KIND_COMPLEX;
}

/* The type of a complex one's parts. Any other is its own. */
const DType* real_type_of(const DType* dtype);

/* SComplex for SFloat or SComplex, and otherwise DComplex. */
const DType* complex_type_of(const DType* dtype);

/* Raises if the cast would drop imaginary parts. */
void check_cast(const DType* from, const DType* to);

/* Whether it is any Numeric but a Complex. */
bool is_number(VALUE value);

/* Whether `element_from_ruby` takes it: a real number, a Complex for a complex type, or true or
 * false for a Bit. */
static inline bool is_element(const DType* dtype, VALUE value) {
  return is_number(value) || (dtype->kind == KIND_COMPLEX && RB_TYPE_P(value, T_COMPLEX)) ||
         (dtype->kind == KIND_BIT && (value == Qtrue || value == Qfalse));
}

/* For messages: what the type's elements are. */
static inline const char* element_noun(const DType* dtype) {
  return dtype->kind == KIND_COMPLEX ? "a number" : "a real number";
}

/* The element is in the result's first `dtype->bytes` bytes, and the rest are zero. */
Element element_from_ruby(const DType* dtype, VALUE value);

VALUE element_to_ruby(const DType* dtype, const void* element);

void define_dtypes(VALUE skerry, VALUE narray, rb_alloc_func_t allocate);
