#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "backends/cuda/driver/cuda_device.hpp"
#include "backends/cuda/jit/compiler.hpp"
#include "backends/cuda/jit/launch.hpp"

namespace skr::cuda {

/// One context's generated kernels, which stay loaded for as long as it lives. Thread-safe: threads
/// that need the same new kernel wait for one compile, and no other launch waits for it.
class Launcher {
 public:
  Launcher(CudaDevice& device, std::function<const Compiler&()> compiler)
      : device_(device), compiler_(std::move(compiler)) {}

  void launch(const Launch& launch, Stream& stream);

 private:
  struct Entry {
    std::mutex loading;
    std::atomic<CUfunc_st*> function = nullptr;
  };

  CUfunc_st* function_for(const Launch& launch);

  CudaDevice& device_;
  const std::function<const Compiler&()> compiler_;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace skr::cuda
