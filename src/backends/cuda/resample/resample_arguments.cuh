// The argument of the kernels in resample.cuh, which the host compiles too.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "plan/portable/interpolation.hpp"

namespace skr::portable {

constexpr int resample_threads = 256;
/// The most channels that one thread computes.
constexpr int resample_channels = 4;
/// The lines that one thread stretches.
constexpr int stretched_lines = 8;
constexpr int resample_box_bytes = 40 * 1024;

/// As skr::ResamplePlan. Threads, or a tiled warp's blocks, are numbered through [batch, along...,
/// groups].
template <class T, class Out>
struct ResampleArguments {
  Resampling work;
  Pointer<const T> input;
  Pointer<Out> output;
  Pointer<const void> coordinates[3];
  Stretch stretch;
  WarpTiles tiles;
  i64 items;
  i64 image_size;
  Divisor along[3];
  /// Group g has the channels g, g + groups and so on.
  Divisor groups;
  /// Between the rows of a box in shared memory.
  Divisor pitch;
};

}  // namespace skr::portable
