#pragma once

#include <mutex>

#include "backends/cuda/cuda_device.hpp"
#include "backends/cuda/kernel.hpp"
#include "plan/matmul_plan.hpp"

namespace skr::cuda {

/// One context's use of cuBLAS, which is opened on first use. Thread-safe.
class Cublas {
 public:
  explicit Cublas(CudaDevice& device) : device_(device) {}

  static bool is_installed();
  void multiply(const MatmulPlan& plan, Stream& stream, const Scratch& scratch);

 private:
  CudaDevice& device_;
  std::mutex mutex_;
  cublasContext* handle_ = nullptr;  // it goes with the context
};

}  // namespace skr::cuda
