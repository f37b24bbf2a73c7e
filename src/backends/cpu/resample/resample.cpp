#include "backends/cpu/cpu_backend.hpp"

namespace skr::cpu {

void CpuBackend::run(const ResamplePlan& plan, Stream& stream) { Backend::run(plan, stream); }

}  // namespace skr::cpu
