/* The element types that have a Ruby class. */
#pragma once

#include <ruby.h>

#include "skerry/skerry.h"

/* Room for one element of any type. */
typedef union Element {
  double f64;
  int64_t i64;
} Element;

typedef struct DType {
  const char* name; /* the class's, under Skerry */
  skr_dtype code;
  int64_t bytes;
  void (*store)(VALUE number, void* element);
  VALUE (*load)(const void* element);
  VALUE (*format)(const void* element); /* as `inspect` shows it */
  VALUE ruby_class;
} DType;

/* NULL for a type that has no class. Needs no GVL. */
const DType* dtype_of_code(skr_dtype code);

/* The type of a class or its subclass. Raises for NArray itself. */
const DType* dtype_of_class(VALUE ruby_class);

/* Whether `store` accepts it: any Numeric but a Complex. */
bool is_number(VALUE value);

void define_dtypes(VALUE skerry, VALUE narray, rb_alloc_func_t allocate);
