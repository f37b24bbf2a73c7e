#pragma once

#include "split.hpp"

namespace skr::mpi {

/// Something whose result has its image's shape.
struct Filter {
  std::string words;  ///< its name and arguments, which all ranks must share
  Shape reach;        ///< along each axis, either way
  bool wraps = false;
  std::function<Array(const Array&)> apply;
  /// If its order of additions depends on where an output lies: how often that repeats along each
  /// axis.
  Shape periods{};
};

/// Filter::periods for a box, whose `sides` are 0 along the axes that it leaves alone.
Shape periods_of_box(const Shape& shape, const Shape& sides, Device device);

/// Collective. `describe` is given the block's device in the first step, and may fail.
Array filter(Split& split, skr_array block, const std::function<Filter(Device)>& describe);

}  // namespace skr::mpi
