#include "backends/cpu/cpu_backend.hpp"
#include "base/error.hpp"

namespace skr::cpu {

void CpuBackend::run(const OrderPlan& /*plan*/, Stream& /*stream*/) { fail_for_lack_of_code(); }

}  // namespace skr::cpu
