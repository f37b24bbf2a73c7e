// The volume kernel's argument, which the host compiles too, with u64 for T.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "plan/portable/boundary.hpp"

namespace skr::portable {

/// As skr::VolumePlan, with the output cut into tiles.
template <class Element, class T>
struct VolumeArguments {
  Pointer<const Element> image;
  Pointer<const T> mask;
  Pointer<T> output;
  i64 batch_stride;
  i64 image_shape[3];
  i64 image_strides[3];
  i64 output_shape[3];
  i64 before[3];
  Boundary boundary;
  T fill;
  i64 planes;  ///< of output in each tile
  Divisor tiles[3];
};

}  // namespace skr::portable
