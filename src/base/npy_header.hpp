#pragma once

#include <string>

#include "base/file.hpp"
#include "base/layout.hpp"

namespace skr {

/// What a .npy file says of its data.
struct NpyHeader {
  DType type = DType::F64;
  bool big_endian = false;
  bool fortran_order = false;
  Dims shape;

  int64_t data_bytes() const { return element_count(shape) * size_of(type); }
};

/// Reads up to the data, and checks that the file has all of it. Throws SKR_ERROR_FILE.
NpyHeader read_npy_header(InputFile& file);

/// All that comes before the data, in version 1.0.
std::string format_npy_header(const NpyHeader& header);

}  // namespace skr
