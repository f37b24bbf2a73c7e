#include "backends/cuda/cuda_backend.hpp"

#include <vector>

#include "backends/cuda/correlation_kernel.hpp"
#include "backends/cuda/map_kernel.hpp"
#include "memory/buffer.hpp"

namespace skr::cuda {

void CudaBackend::run(const MapPlan& plan, Stream& stream) {
  launcher_.launch(plan_launch(plan), stream);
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
