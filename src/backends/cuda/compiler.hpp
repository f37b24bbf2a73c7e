#pragma once

#include <string>
#include <vector>

#include "backends/cuda/driver_api.hpp"
#include "base/shared_library.hpp"

namespace skr::cuda {

/// NVRTC, with the disk cache in front of it. It needs no driver. Thread-safe.
class Compiler {
 public:
  /// Throws SKR_ERROR_NO_DEVICE, saying how to install NVRTC, if it isn't found.
  Compiler();

  const std::string& path() const { return library_.path(); }
  /// As "13.0".
  const std::string& release() const { return release_; }
  /// The GPUs that it can compile for: 90 for sm_90.
  const std::vector<int>& architectures() const { return architectures_; }

  /// The cubin for header-free `source`, from the cache if it is there.
  std::string cubin(const std::string& source, int architecture) const;

 private:
  std::string compile(const std::string& source, const std::vector<std::string>& options) const;

  SharedLibrary library_;
  NvrtcApi nvrtc_;
  std::string release_;
  bool has_minimal_ = false;
  std::vector<int> architectures_;
};

}  // namespace skr::cuda
