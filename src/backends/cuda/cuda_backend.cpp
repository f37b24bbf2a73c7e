#include "backends/cuda/cuda_backend.hpp"

#include <list>
#include <vector>

#include "backends/cuda/accumulate_kernel.hpp"
#include "backends/cuda/correlation_kernel.hpp"
#include "backends/cuda/map_kernel.hpp"
#include "backends/cuda/sort_kernel.hpp"
#include "base/error.hpp"
#include "memory/buffer.hpp"

namespace skr::cuda {
namespace {

/// Memory that is freed, in the stream's order, when the last copy of the function goes.
Scratch scratch_on(DeviceMemory& memory, Stream& stream) {
  return [&memory, &stream, buffers = std::make_shared<std::list<Buffer>>()](size_t bytes) {
    return buffers->emplace_back(memory, bytes, stream).data();
  };
}

}  // namespace

void CudaBackend::launch_all(const std::vector<Launch>& launches, Stream& stream) {
  for (const Launch& launch : launches) {
    launcher_.launch(launch, stream);
  }
}

void CudaBackend::run(const MapPlan& plan, Stream& stream) {
  launcher_.launch(plan_launch(plan), stream);
}

std::string CudaBackend::source_of(const MapPlan& plan) const {
  return generated_source(plan_launch(plan));
}

void CudaBackend::run(const ScatterPlan& plan, Stream& stream) {
  launcher_.launch(plan_launch(plan), stream);
}

void CudaBackend::run(const ReducePlan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  launch_all(plan_launches(plan, gpu_.properties().multiprocessors, scratch), stream);
}

void CudaBackend::run(const ScanPlan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  launch_all(plan_launches(plan, gpu_.properties().multiprocessors, scratch), stream);
}

void CudaBackend::run(const SortPlan& plan, Stream& stream) {
  const Scratch scratch = scratch_on(memory(), stream);
  launch_all(plan_launches(plan, scratch), stream);
}

bool CudaBackend::has_blas() { return Cublas::is_installed(); }

void CudaBackend::run(const MatmulPlan& plan, Stream& stream) {
  cublas_.multiply(plan, stream, scratch_on(memory(), stream));
}

bool CudaBackend::fft_is_faster(const CorrelationPlan& /*plan*/) const { return false; }

bool CudaBackend::takes_masks_from_host(const CorrelationPlan& plan) const {
  return mask_fits_parameter(plan);
}

void CudaBackend::run(const CorrelationPlan& plan, Stream& stream) {
  if (plan.is_padded() || plan.method != CorrelationPlan::Method::Direct || !is_float(plan.type)) {
    fail(SKR_ERROR_NOT_SUPPORTED, "only direct, valid correlations of floats are supported so far");
  }
  launcher_.launch(plan_launch(plan), stream);
}

}  // namespace skr::cuda
