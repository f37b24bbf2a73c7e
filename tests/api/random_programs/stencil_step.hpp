// One step of a random stencil loop. Steps that are made from the same seed have the same calls.
#pragma once

#include "api/random_programs/calls.hpp"

namespace test {

/// How a step reaches its neighbours, and where it puts its results.
enum class Scheme {
  Rolls,
  JoinedSlices,
  Pads,
  Shrinking,   ///< slices, so that each step's fields are smaller
  InPlace,     ///< the interior is assigned, and then the boundary
  TwoBuffers,  ///< the same into a spare array, with which the field is swapped
  Copies,      ///< the same into a copy of the field
  Staggered,   ///< field 0 is on cells, and each other one on the faces across an axis
};

struct Stencil {
  Scheme scheme = Scheme::Rolls;
  Shape before;  ///< how far neighbours may lie along each axis
  Shape after;
  bool nonlinear = false;   ///< then floats are folded back into a small range
  bool sequential = false;  ///< each field's update sees those before it
  bool held_back = false;   ///< each statement ends in skr_eval_later, as in Fortran
  Names fields;
  Names spares;
  Names coefficients;  ///< fixed, and broadcast along any axes

  bool assigns() const { return scheme >= Scheme::InPlace; }
  /// Whether the fields have an interior.
  bool has_room() const;
};

/// The axis across which a staggered field other than the first has one element more.
size_t staggered_axis(size_t field, size_t rank);

void take_step(Stencil& stencil, uint64_t seed);

}  // namespace test
