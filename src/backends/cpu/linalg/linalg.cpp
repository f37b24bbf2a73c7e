#include "backends/cpu/cpu_backend.hpp"

namespace skr::cpu {

bool CpuBackend::can_run(const LinalgPlan& /*plan*/) { return false; }

void CpuBackend::run(const LinalgPlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }

}  // namespace skr::cpu
