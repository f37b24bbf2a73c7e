#pragma once

#include "backends/cuda/cublas.hpp"
#include "backends/cuda/launcher.hpp"
#include "plan/backend.hpp"

namespace skr::cuda {

/// Runs plans as kernels generated for them.
class CudaBackend final : public Backend {
 public:
  /// `compiler` gives NVRTC or throws. It is called on the first launch: the allocator needs none.
  CudaBackend(CudaDevice& device, Backend& host, std::function<const Compiler&()> compiler)
      : Backend(device, &host),
        gpu_(device),
        launcher_(device, std::move(compiler)),
        cublas_(device) {}

  CudaDevice& gpu() const { return gpu_; }

  void run(const MapPlan& plan, Stream& stream) override;
  void run(const ScatterPlan& plan, Stream& stream) override;
  void run(const ReducePlan& plan, Stream& stream) override;
  void run(const ScanPlan& plan, Stream& stream) override;
  void run(const SortPlan& plan, Stream& stream) override;
  void run(const MatmulPlan& plan, Stream& stream) override;
  void run(const CorrelationPlan& plan, Stream& stream) override;
  bool has_blas() override;
  bool fft_is_faster(const CorrelationPlan& plan) const override;
  bool takes_masks_from_host(const CorrelationPlan& plan) const override;
  std::string source_of(const MapPlan& plan) const override;

 private:
  void launch_all(const std::vector<Launch>& launches, Stream& stream);

  CudaDevice& gpu_;
  Launcher launcher_;
  Cublas cublas_;
};

}  // namespace skr::cuda
