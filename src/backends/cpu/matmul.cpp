#include "backends/cpu/cpu_backend.hpp"
#include "base/error.hpp"
#include "base/fork.hpp"
#include "base/shared_library.hpp"

namespace skr::cpu {
namespace {

/// The Fortran interface, which every BLAS has. It ends with the lengths of the two strings.
template <class T>
using Gemm = void(const char*, const char*, const int*, const int*, const int*, const T*, const T*,
                  const int*, const T*, const int*, const T*, T*, const int*, size_t, size_t);

struct Blas {
  Blas() {
    try {
      const SharedLibrary library({"libopenblas.so.0", "libblas.so.3"}, "there is no BLAS");
      library.bind(f32, "sgemm_");
      library.bind(f64, "dgemm_");
      on_fork(nullptr, nullptr, nullptr);  // OpenBLAS's handler must not stop its threads in a call
    } catch (const Error&) {
      f64 = nullptr;
    }
  }

  Gemm<float>* f32 = nullptr;
  Gemm<double>* f64 = nullptr;
};

const Blas& blas() {
  static const Blas opened;
  return opened;
}

template <class T>
void multiply(Gemm<T>* gemm, const MatmulPlan& plan) {
  const BlasMatrix left(plan.left);
  const BlasMatrix right(plan.right);
  const auto [m, n, k, left_leading, right_leading] =
      std::array{static_cast<int>(plan.output.rows), static_cast<int>(plan.output.columns),
                 static_cast<int>(plan.left.columns), static_cast<int>(left.leading),
                 static_cast<int>(right.leading)};
  const T one = 1;
  const T zero = 0;
  for (int64_t item = 0; item < plan.batch; ++item) {
    const auto matrix = [&](const Planes& planes) {
      return reinterpret_cast<T*>(planes.data) + item * planes.batch_stride;
    };
    gemm(right.transposed ? "T" : "N", left.transposed ? "T" : "N", &n, &m, &k, &one,
         matrix(plan.right), &right_leading, matrix(plan.left), &left_leading, &zero,
         matrix(plan.output), &n, 1, 1);
  }
}

}  // namespace

bool CpuBackend::has_blas() { return blas().f64 != nullptr; }

void CpuBackend::run(const MatmulPlan& plan, Stream& /*stream*/) {
  plan.type == DType::F32 ? multiply(blas().f32, plan) : multiply(blas().f64, plan);
}

}  // namespace skr::cpu
