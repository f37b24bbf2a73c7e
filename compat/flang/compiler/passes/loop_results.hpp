// A reduced variable travels as one Partial, or two if it is complex.
#pragma once

#include "loop_variables.hpp"

namespace skr::cuf {

/// The value that leaves others unchanged.
Value identity_of(Builder& builder, Reduction reduction, Type type);

struct Part {
  Number number;
  Value bits;
};

SmallVector<Part> parts_of(Builder& builder, Value value);
Value from_parts(Builder& builder, Type type, ValueRange bits);

}  // namespace skr::cuf
