#pragma once

#include "backends/cuda/driver/cuda_device.hpp"
#include "plan/gpu_backend.hpp"

namespace skr::cuda {

/// A kernel of a user's module.
class CudaKernel final : public LoadedKernel {
 public:
  /// `kinds` is as in ModuleImage, or empty.
  CudaKernel(CudaDevice& gpu, CUfunc_st* function, std::string kernel_name,
             const std::string& kinds);

  skr_kernel_info describe(int threads, int shared_bytes) const override;
  void check(const Grid& grid) const override;
  void launch(const Grid& grid, void** arguments, Stream& stream) const override;

 private:
  CudaDevice& gpu_;
  CUfunc_st* const function_;
  int most_threads_ = 0;
  int most_shared_bytes_ = 0;
};

}  // namespace skr::cuda
