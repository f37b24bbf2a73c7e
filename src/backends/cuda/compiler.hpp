#pragma once

#include <map>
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

  struct Job {
    std::string source;
    std::string file_name;
    std::vector<std::string> options;
    std::vector<std::string> instantiations{};
    std::map<std::string, std::string> headers{};  ///< by name
  };
  struct Product {
    std::string cubin;  ///< empty for a virtual architecture
    std::string ptx;
    std::map<std::string, std::string> mangled;  ///< by instantiation
  };

  /// Everything that decides the product, but for the files that the source includes.
  std::string key_of(const Job& job) const;
  /// With no cache.
  Product compile(const Job& job) const;

 private:
  SharedLibrary library_;
  NvrtcApi nvrtc_;
  std::string release_;
  bool has_minimal_ = false;
  std::vector<int> architectures_;
};

}  // namespace skr::cuda
