#include "backends/cpu/cpu_backend.hpp"

namespace skr::cpu {

void CpuBackend::run(const LabelPlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }

void CpuBackend::run(const DistancePlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }

void CpuBackend::run(const MeasurePlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }

}  // namespace skr::cpu
