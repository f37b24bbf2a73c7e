#pragma once

#include <string>
#include <vector>

#include "box.hpp"

namespace skr::mpi {

/// Which cells of a global shape each rank has. Every list has an element for each axis.
struct Grid {
  Shape shape;
  Shape parts;
  Shape halos;
  Shape periodic;
  bool column_major = false;

  /// Checks the fields, and replaces each 0 in `parts` so that the largest block is least.
  void settle(int ranks);

  Box own(int rank) const;
  Box block(int rank) const;

  /// As the caller's language writes them.
  std::string text_of(const Shape& list) const;
  std::string name_of(size_t axis) const;
};

}  // namespace skr::mpi
