#pragma once

#include "backends/cuda/launcher.hpp"
#include "plan/backend.hpp"

namespace skr::cuda {

/// Runs plans as kernels generated for them.
class CudaBackend final : public Backend {
 public:
  /// `compiler` gives NVRTC or throws. It is called on the first launch: the allocator needs none.
  CudaBackend(CudaDevice& device, Backend& host, std::function<const Compiler&()> compiler)
      : Backend(device, &host), gpu_(device), launcher_(device, std::move(compiler)) {}

  CudaDevice& gpu() const { return gpu_; }

  void run(const MapPlan& plan, Stream& stream) override;
  void run(const CorrelationPlan& plan, Stream& stream) override;

 private:
  CudaDevice& gpu_;
  Launcher launcher_;
};

}  // namespace skr::cuda
