#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/libraries/blas.hpp"
#include "backends/cpu/libraries/tiny_products.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "plan/portable/numbers.hpp"

namespace skr::cpu {
namespace {

template <class T>
void multiply(Blas::Gemm<T>* gemm, const MatmulPlan& plan) {
  const BlasMatrix left(plan.left);
  const BlasMatrix right(plan.right);
  const auto [m, n, k, left_leading, right_leading] =
      std::array{static_cast<int>(plan.output.rows), static_cast<int>(plan.output.columns),
                 static_cast<int>(plan.left.columns), static_cast<int>(left.leading),
                 static_cast<int>(right.leading)};
  const T one = portable::cast<T>(1);
  const T zero{};
  for (int64_t item = 0; item < plan.batch; ++item) {
    check_interrupt();
    const auto matrix = [&](const Planes& planes) {
      return reinterpret_cast<T*>(planes.data) + item * planes.batch_stride;
    };
    gemm(right.transposed ? "T" : "N", left.transposed ? "T" : "N", &n, &m, &k, &one,
         matrix(plan.right), &right_leading, matrix(plan.left), &left_leading, &zero,
         matrix(plan.output), &n, 1, 1);
  }
}

}  // namespace

bool CpuBackend::has_blas() { return Blas::get() != nullptr; }

void CpuBackend::run(const MatmulPlan& plan, Stream& /*stream*/) {
  if (std::max(plan.left.columns, plan.right.columns) <= MatmulPlan::largest_tiny) {
    return multiply_tiny(plan);
  }
  const Blas* blas = Blas::get();
  if (blas == nullptr) {
    fail(SKR_ERROR_OUT_OF_MEMORY, "out of host memory: ulimit leaves BLAS no room for its buffer");
  }
  const std::tuple routines(blas->f32, blas->f64, blas->cf32, blas->cf64);
  with_inexact(plan.type, [&]<class T>(T) { multiply(std::get<Blas::Gemm<T>*>(routines), plan); });
}

}  // namespace skr::cpu
