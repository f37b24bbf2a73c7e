#pragma once

#include "split.hpp"

namespace skr::mpi {

/// Something whose result has its image's shape.
struct Filter {
  std::string words;  ///< its name and arguments, which all ranks must share
  Shape reach;        ///< along each axis, either way
  bool wraps = false;
  std::function<Array(const Array&)> apply;
};

/// Collective. `describe` runs in the first step, and may fail.
Array filter(Split& split, skr_array block, const std::function<Filter()>& describe);

}  // namespace skr::mpi
