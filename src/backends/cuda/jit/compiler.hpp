#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/cuda/driver/driver_api.hpp"
#include "base/shared_library.hpp"

namespace skr::cuda {

/// NVRTC, with the disk cache in front of it. It needs no driver. Thread-safe.
class Compiler {
 public:
  /// The first copy that knows the architecture, or else the one that makes the newest PTX for it.
  /// With neither, it throws SKR_ERROR_NO_DEVICE and says how to install one.
  static Compiler for_gpu(int architecture);

  const std::string& path() const { return library_.path(); }
  /// As "13.0".
  const std::string& release() const { return release_; }
  /// The GPUs that it can compile for: 90 for sm_90.
  const std::vector<int>& architectures() const { return architectures_; }
  bool knows(int architecture) const;
  /// The option that makes code for such a GPU: its own, or PTX for the nearest one before it.
  std::string target_option(int architecture) const;
  /// Where the search found it.
  size_t place() const { return place_; }

  /// The cubin or PTX for header-free `source`, from the cache if it is there. `is_hasty` is as in
  /// a Launch.
  std::string image(const std::string& source, int architecture, bool is_hasty = false) const;
  std::optional<std::string> cached_image(const std::string& source, int architecture,
                                          bool is_hasty) const;
  /// Whether images outlast the process.
  static bool has_cache();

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
  Compiler(SharedLibrary library, size_t place);
  Job job_for(const std::string& source, int architecture, bool is_hasty) const;
  /// The newest that it knows, up to `architecture`, or 0.
  int nearest_to(int architecture) const;

  SharedLibrary library_;
  size_t place_;
  NvrtcApi nvrtc_;
  std::string release_;
  std::pair<int, int> version_;
  std::vector<int> architectures_;
};

}  // namespace skr::cuda
