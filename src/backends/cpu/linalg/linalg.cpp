#include "backends/cpu/cpu_backend.hpp"

namespace skr::cpu {

void CpuBackend::run(const LinalgPlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }

}  // namespace skr::cpu
