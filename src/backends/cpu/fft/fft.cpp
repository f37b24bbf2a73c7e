#include "backends/cpu/cpu_backend.hpp"
#include "base/error.hpp"
#include "plan/fft_plan.hpp"

namespace skr::cpu {

bool CpuBackend::takes_formulas(const Fourier& /*transform*/) const { return false; }

void CpuBackend::run(const FftPlan& /*plan*/, Stream& /*stream*/) {
  fail(SKR_ERROR_NOT_SUPPORTED, "the CPU has no Fourier transform yet");
}

}  // namespace skr::cpu
