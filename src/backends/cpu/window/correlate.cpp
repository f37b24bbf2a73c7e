#include "backends/cpu/window/correlate.hpp"

#include "backends/cpu/cpu_backend.hpp"

namespace skr::cpu {

bool CpuBackend::fft_is_faster(const CorrelationPlan& plan) const {
  // Where the two are close, the FFT has to sum a photograph's darkest parts again.
  constexpr double with_repairs = 1.25;
  return with_repairs * fft_cost(plan) < direct_cost(plan);
}

void CpuBackend::run(const WindowPlan& plan, Stream& /*stream*/) {
  if (plan.core.method == CorrelationPlan::Method::Fft) {
    correlate_by_fft(plan);
  } else {
    correlate_directly(plan);
  }
}

}  // namespace skr::cpu
