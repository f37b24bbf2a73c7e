#include "backends/cuda/cuda_backend.hpp"

namespace skr::cuda {

void CudaBackend::run(const LabelPlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }

void CudaBackend::run(const DistancePlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }

void CudaBackend::run(const MeasurePlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }

}  // namespace skr::cuda
