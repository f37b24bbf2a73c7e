#pragma once

#include <mutex>
#include <vector>

#include "backends/cuda/driver/cuda_device.hpp"
#include "backends/cuda/modules/module_image.hpp"

namespace skr::cuda {

/// Loads one context's users' modules. Unloading may wait for the device, so a module that is
/// dropped stays until a later load finds that its work is done. Thread-safe.
class ModuleLoader {
 public:
  explicit ModuleLoader(CudaDevice& gpu) : gpu_(gpu) {}

  std::unique_ptr<LoadedModule> load(ModuleImage image);

 private:
  class Module;
  struct Dropped {
    CUmod_st* module;
    std::shared_ptr<Event> idle;
  };

  CudaDevice& gpu_;
  std::mutex mutex_;
  std::vector<Dropped> dropped_;
};

}  // namespace skr::cuda
