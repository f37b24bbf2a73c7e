#pragma once

#include "clients/process.hpp"
#include "support/cpp_checks.hpp"

namespace test {

/// The bytes of a .npy file with this header, which is given its newline.
inline std::string npy_file(const std::string& header, const std::string& data, char version = 1) {
  const auto length = static_cast<uint32_t>(header.size() + 1);
  const std::string field(reinterpret_cast<const char*>(&length), version == 1 ? 2 : 4);
  return std::string("\x93NUMPY") + version + '\0' + field + header + '\n' + data;
}

inline std::string npy_header(const std::string& type, const std::string& shape,
                              const std::string& fortran_order = "False") {
  return "{'descr': '" + type + "', 'fortran_order': " + fortran_order + ", 'shape': " + shape +
         ", }";
}

class NpyTest : public testing::Test {
 protected:
  skerry::Array load(const std::string& contents) const {
    std::filesystem::remove(path_);  // some file systems flush a file that is overwritten
    clients::write_file(path_, contents);
    return skerry::load_npy(path_);
  }

  const clients::ScratchFolder folder_;
  const std::string path_ = folder_ / "array.npy";
};

}  // namespace test
