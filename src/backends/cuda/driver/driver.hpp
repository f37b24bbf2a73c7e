#pragma once

#include <string>

#include "backends/cuda/driver/driver_api.hpp"
#include "base/shared_library.hpp"

namespace skr::cuda {

struct GpuProperties {
  int handle = 0;
  std::string name;
  int architecture = 0;  ///< 90 for sm_90
  int multiprocessors = 0;
  size_t memory = 0;
  int shared_bytes = 0;               ///< the most that a block can have
  bool shares_managed_memory = true;  ///< with the host, while kernels run
};

/// The opened and initialised driver.
class Driver : public DriverApi {
 public:
  /// Throws SKR_ERROR_NO_DEVICE, with the reason, if there is no driver or no GPU.
  Driver();

  const std::string& path() const { return library_.path(); }
  /// The CUDA version that it supports, as "13.0".
  std::string release() const;
  int version_number() const { return version_; }
  int gpus() const { return gpus_; }
  GpuProperties properties(int ordinal) const;

  std::string explain(Result result) const;
  /// For calls outside any context.
  void check(Result result, const char* doing) const;

 private:
  SharedLibrary library_;
  int version_ = 0;
  int gpus_ = 0;
};

}  // namespace skr::cuda
