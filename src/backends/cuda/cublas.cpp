#include "backends/cuda/cublas.hpp"

#include "backends/cuda/toolkit.hpp"
#include "base/error.hpp"

namespace skr::cuda {
namespace {

const std::optional<CublasApi>& api() {
  static const std::optional<CublasApi> opened = []() -> std::optional<CublasApi> {
    try {
      const SharedLibrary library = open_toolkit_library(ToolkitLibrary::Cublas);
      CublasApi functions;
#define SKR_ROW(member, symbol, parameters) library.bind(functions.member, #symbol);
      SKR_CUBLAS_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
      return functions;
    } catch (const Error&) {
      return std::nullopt;
    }
  }();
  return opened;
}

void check(Result result, const char* doing) {
  constexpr Result allocation_failed = 3;
  if (result != constants::success) {
    fail(result == allocation_failed ? SKR_ERROR_OUT_OF_MEMORY : SKR_ERROR_DEVICE,
         "cuBLAS could not {}: status {}", doing, result);
  }
}

template <class T, class Gemm>
Result call(Gemm* gemm, cublasContext* handle, const MatmulPlan& plan) {
  const BlasMatrix left(plan.left);
  const BlasMatrix right(plan.right);
  const auto narrow = [](int64_t number) { return static_cast<int>(number); };
  const auto data = [](const Planes& planes) { return reinterpret_cast<T*>(planes.data); };
  const T one = 1;
  const T zero = 0;
  return gemm(handle, right.transposed ? 1 : 0, left.transposed ? 1 : 0,
              narrow(plan.output.columns), narrow(plan.output.rows), narrow(plan.left.columns),
              &one, data(plan.right), narrow(right.leading), plan.right.batch_stride,
              data(plan.left), narrow(left.leading), plan.left.batch_stride, &zero,
              data(plan.output), narrow(plan.output.columns), plan.output.batch_stride,
              narrow(plan.batch));
}

}  // namespace

bool Cublas::is_installed() { return api().has_value(); }

void Cublas::multiply(const MatmulPlan& plan, Stream& stream, const Scratch& scratch) {
  const CublasApi blas = api().value_or(CublasApi());
  // Streams that shared the handle's own workspace wouldn't give repeatable bits.
  constexpr size_t workspace_bytes = 4 * MiB;
  std::byte* workspace = scratch(workspace_bytes);
  const std::scoped_lock lock(mutex_);
  const CudaDevice::Scope cuda(device_);
  if (handle_ == nullptr) {
    check(blas.create(&handle_), "start");
  }
  check(blas.set_stream(handle_, native_of(stream)), "take the stream");
  check(blas.set_workspace(handle_, workspace, workspace_bytes), "take its workspace");
  check(plan.type == DType::F32 ? call<float>(blas.multiply_f32, handle_, plan)
                                : call<double>(blas.multiply_f64, handle_, plan),
        "multiply the matrices");
}

}  // namespace skr::cuda
