#pragma once

#include <string>

#include "box.hpp"
#include "file.hpp"

namespace skr::mpi {

/// What comes before the data in a .npy file.
struct NpyHeader {
  Shape shape;
  DType type = DType::f64;
  bool column_major = false;
  bool big_endian = false;

  /// Leaves the file at its data, and checks that all of that is there.
  static NpyHeader read(Reader& file);

  /// For little-endian data, as skr_npy_save would write it.
  std::string bytes() const;
};

}  // namespace skr::mpi
