// flang's descriptors, as far as device code reads them.
#pragma once

#include "target.hpp"

namespace skr::cuf::device {

struct Descriptor {
  struct Axis {
    Word lower_bound;
    Word extent;
    Word stride;  ///< in bytes
  };
  enum Attribute : unsigned char { Other, Pointer, Allocatable };

  char* base;
  Word element_bytes;
  int version;
  unsigned char rank;
  signed char type;
  Attribute attribute;
  unsigned char extra;
  Axis axes[15];  ///< only the first `rank` exist

  bool prefers_managed() const { return (extra >> 1 & 7) == 3; }

  Word count() const {
    Word product = 1;
    for (int axis = 0; axis < rank; ++axis) {
      product *= axes[axis].extent > 0 ? axes[axis].extent : 0;
    }
    return product;
  }

  /// In array element order. Every position of a scalar is the scalar.
  char* at(Word position) const {
    char* address = base;
    for (int axis = 0; axis + 1 < rank; ++axis) {
      address += position % axes[axis].extent * axes[axis].stride;
      position /= axes[axis].extent;
    }
    return rank > 0 ? address + position * axes[rank - 1].stride : address;
  }
};

/// Of ISO_Fortran_binding.h's codes.
enum TypeCode : signed char {
  Int8 = 7,
  Int16 = 8,
  Int32 = 9,
  Int64 = 10,
  Float = 27,
  Double = 28,
  FloatComplex = 34,
  DoubleComplex = 35,
  Bool = 39,
  Char = 40,
  Struct = 42
};

}  // namespace skr::cuf::device
