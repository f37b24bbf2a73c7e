#include "backends/cuda/cuda_backend.hpp"

#include <list>
#include <vector>

#include "backends/cuda/accumulate_kernel.hpp"
#include "backends/cuda/correlation_kernel.hpp"
#include "backends/cuda/map_kernel.hpp"
#include "backends/cuda/sort_kernel.hpp"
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

void CudaBackend::run(const CorrelationPlan& plan, Stream& stream) {
  if (!plan.mask_on_host || mask_fits_parameter(plan)) {
    launcher_.launch(plan_launch(plan), stream);
    return;
  }
  std::vector<std::byte> packed(
      static_cast<size_t>(plan.mask.rows * plan.mask.columns * size_of(plan.type)));
  plan.pack_mask(packed.data());
  const Buffer mask(memory(), packed.size(), stream);
  memory().upload(mask.data(), packed.data(), packed.size(), stream);
  CorrelationPlan uploaded = plan;
  uploaded.mask = {mask.data(), plan.mask.rows, plan.mask.columns, 0, plan.mask.columns, 1};
  uploaded.mask_on_host = false;
  launcher_.launch(plan_launch(uploaded), stream);
}

}  // namespace skr::cuda
