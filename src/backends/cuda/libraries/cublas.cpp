#include "backends/cuda/libraries/cublas.hpp"

#include <algorithm>
#include <cstdlib>

#include "backends/cuda/jit/toolkit.hpp"
#include "base/error.hpp"

namespace skr::cuda {
namespace {

/// Whether a variable is set that makes cuBLAS round more than the type does, or emulate it.
bool environment_changes_precision() {
  const std::array variables{"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION",
                             "CUBLAS_EMULATE_DOUBLE_PRECISION"};
  return std::ranges::any_of(variables, [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && std::string_view(value) != "0";
  });
}

void check(Result result, const char* doing) {
  constexpr Result allocation_failed = 3;
  if (result != constants::success) {
    fail(result == allocation_failed ? SKR_ERROR_OUT_OF_MEMORY : SKR_ERROR_DEVICE,
         "cuBLAS could not {}: status {}", doing, result);
  }
}

template <class T>
Result call(const CublasApi& blas, cublasContext* handle, const MatmulPlan& plan) {
  const BlasMatrix left(plan.left);
  const BlasMatrix right(plan.right);
  const auto narrow = [](int64_t number) { return static_cast<int>(number); };
  const auto data = [](const Planes& planes) { return reinterpret_cast<T*>(planes.data); };
  // cuBLAS's own complex types are aligned to their size.
  alignas(sizeof(T)) const T one = portable::cast<T>(1);
  alignas(sizeof(T)) const T zero{};
  constexpr size_t which = sizeof(T) / 8 + (portable::is_complex<T> ? 1 : 0);
  // Only the routine for one product shares a long sum among blocks.
  if (plan.batch == 1) {
    return std::get<which>(std::tuple(blas.multiply_one_f32, blas.multiply_one_f64,
                                      blas.multiply_one_cf32, blas.multiply_one_cf64))(
        handle, right.transposed ? 1 : 0, left.transposed ? 1 : 0, narrow(plan.output.columns),
        narrow(plan.output.rows), narrow(plan.left.columns), &one, data(plan.right),
        narrow(right.leading), data(plan.left), narrow(left.leading), &zero, data(plan.output),
        narrow(plan.output.columns));
  }
  return std::get<which>(
      std::tuple(blas.multiply_f32, blas.multiply_f64, blas.multiply_cf32, blas.multiply_cf64))(
      handle, right.transposed ? 1 : 0, left.transposed ? 1 : 0, narrow(plan.output.columns),
      narrow(plan.output.rows), narrow(plan.left.columns), &one, data(plan.right),
      narrow(right.leading), plan.right.batch_stride, data(plan.left), narrow(left.leading),
      plan.left.batch_stride, &zero, data(plan.output), narrow(plan.output.columns),
      plan.output.batch_stride, narrow(plan.batch));
}

}  // namespace

bool Cublas::is_installed() {
  const std::scoped_lock lock(mutex_);
  if (!was_sought_) {
    try {
      const SharedLibrary library = first_toolkit_library(
          ToolkitLibrary::Cublas, device_.properties().architecture, compiler_());
#define SKR_ROW(member, symbol, parameters) library.bind(api_.member, #symbol);
      SKR_CUBLAS_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
    } catch (const Error&) {
      api_ = {};
    }
    was_sought_ = true;
  }
  return api_.create != nullptr;
}

void Cublas::multiply(const MatmulPlan& plan, Stream& stream, const Scratch& scratch) {
  const CublasApi& blas = api_;
  // Streams that shared the handle's own workspace wouldn't give repeatable bits.
  // Sharing a long sum among blocks takes more.
  const size_t workspace_bytes = plan.left.columns >= 1 << 16 ? 32 * MiB : 4 * MiB;
  std::byte* workspace = scratch(workspace_bytes);
  const std::scoped_lock lock(mutex_);
  const CudaDevice::Scope cuda(device_);
  if (handle_ == nullptr) {
    check(blas.create(&handle_), "start");
  }
  // The strict mode is slower, so it is only for when it is needed.
  static const bool is_strict = environment_changes_precision();
  if (is_strict) {
    check(blas.set_math_mode(handle_, constants::pedantic_math), "keep its precision");
  }
  check(blas.set_stream(handle_, native_of(stream)), "take the stream");
  check(blas.set_workspace(handle_, workspace, workspace_bytes), "take its workspace");
  check(with_inexact(plan.type, [&]<class T>(T) { return call<T>(blas, handle_, plan); }),
        "multiply the matrices");
}

}  // namespace skr::cuda
