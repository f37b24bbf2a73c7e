#pragma once

#include <mutex>

#include "backends/cuda/driver/cuda_device.hpp"
#include "backends/cuda/jit/compiler.hpp"
#include "backends/cuda/jit/launch.hpp"
#include "plan/matmul_plan.hpp"

namespace skr::cuda {

/// One context's use of cuBLAS, which is opened on first use. Thread-safe.
class Cublas {
 public:
  Cublas(CudaDevice& device, std::function<const Compiler&()> compiler)
      : device_(device), compiler_(std::move(compiler)) {}

  bool is_installed();
  /// Only if is_installed().
  void multiply(const MatmulPlan& plan, Stream& stream, const Scratch& scratch);

 private:
  CudaDevice& device_;
  const std::function<const Compiler&()> compiler_;
  std::mutex mutex_;
  bool was_sought_ = false;
  CublasApi api_;
  cublasContext* handle_ = nullptr;  // it goes with the context
};

}  // namespace skr::cuda
