/* Reads nested Ruby Arrays. A Range or an arithmetic sequence in one stands for its values, and an
 * NArray for its `to_a`. */
#pragma once

#include "base/dtype.h"
#include "base/shape.h"

/* Whether `value` is a Range or an arithmetic sequence. */
bool is_sequence(VALUE value);

/* Whether `value` is an Array, a Range or an arithmetic sequence. */
bool is_list(VALUE value);

/* Finds the list's shape, and returns a String of its elements in row-major order. Raises unless
 * it is rectangular and holds only numbers. */
VALUE pack_rectangular(VALUE list, const DType* dtype, Shape* shape);

/* The type that NArray.cast chooses for Floats, Fixnums and Complexes in nested Arrays. With
 * anything else among them it is NULL. */
const DType* dtype_of_plain_numbers(VALUE value);

/* Whether it is a Complex, or nested Arrays with one among their items. */
bool holds_complex(VALUE value);

void prepare_nested(void);
