// The calls of libraries.cuf, of NVIDIA's own libraries.
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

#include "peer.cuh"

namespace {

constexpr int m = 4096;
constexpr int n = m * m;

template <class Element>
Element* zeros(int count) {
  Element* array = nullptr;
  check(cudaMalloc(&array, sizeof(Element) * count));
  check(cudaMemset(array, 0, sizeof(Element) * count));
  return array;
}

void require(int code) { check(code == 0 ? cudaSuccess : cudaErrorUnknown); }

template <class Call>
void time_call(const char* name, const Call& call) {
  report(name, true, [&] { require(call()); });
}

}  // namespace

int main() {
  auto* const a = zeros<float>(n);
  auto* const b = zeros<float>(n);
  auto* const c = zeros<float>(n);
  auto* const x = zeros<double>(n);
  auto* const y = zeros<double>(n);
  auto* const z = zeros<double>(n);
  auto* const p = zeros<cufftComplex>(n);
  auto* const q = zeros<cufftComplex>(n);
  auto* const w = zeros<cufftDoubleComplex>(n / 4);
  cublasHandle_t blas = nullptr;
  curandGenerator_t generator = nullptr;
  cufftHandle rows = 0;
  cufftHandle square = 0;
  cufftHandle real = 0;
  require(cublasCreate(&blas));
  require(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
  require(curandGenerateUniform(generator, a, n));
  require(curandGenerateUniform(generator, b, n));
  require(curandGenerateUniformDouble(generator, x, n));
  require(curandGenerateUniformDouble(generator, y, n));
  require(cufftPlan1d(&rows, 1024, CUFFT_C2C, n / 1024));
  require(cufftPlan2d(&square, m / 2, m / 2, CUFFT_Z2Z));
  require(cufftPlan2d(&real, m, m, CUFFT_R2C));

  constexpr cublasOperation_t plain = CUBLAS_OP_N;
  const auto sgemm = [&](int k) {
    const float one = 1;
    const float zero = 0;
    return cublasSgemm(blas, plain, plain, k, k, k, &one, a, k, b, k, &zero, c, k);
  };
  const double zero = 0;
  const double half = 0.5;
  const double one = 1;
  const double two = 2;
  double total = 0;
  constexpr int k = m / 2;
  time_call("sgemm 4096", [&] { return sgemm(m); });
  time_call("sgemm 128", [&] { return sgemm(128); });
  time_call("dgemm 2048, added", [&] {
    return cublasDgemm(blas, plain, plain, k, k, k, &half, x, k, y, k, &one, z, k);
  });
  time_call("dgemv 4096",
            [&] { return cublasDgemv(blas, plain, m, m, &one, x, m, y, 1, &zero, z, 1); });
  time_call("daxpy", [&] { return cublasDaxpy(blas, n, &two, x, 1, z, 1); });
  time_call("ddot", [&] { return cublasDdot(blas, n, x, 1, y, 1, &total); });
  time_call("rows of 1024", [&] { return cufftExecC2C(rows, p, q, CUFFT_FORWARD); });
  time_call("2-D 2048, double", [&] { return cufftExecZ2Z(square, w, w, CUFFT_FORWARD); });
  time_call("2-D 4096, real", [&] { return cufftExecR2C(real, a, q); });
  time_call("uniform", [&] { return curandGenerateUniform(generator, c, n); });
  time_call("normal, double", [&] { return curandGenerateNormalDouble(generator, z, n, 0, 1); });
}
