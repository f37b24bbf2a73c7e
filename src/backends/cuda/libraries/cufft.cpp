#include "backends/cuda/libraries/cufft.hpp"

#include <algorithm>

#include "backends/cuda/jit/toolkit.hpp"
#include "base/error.hpp"
#include "base/exit.hpp"
#include "base/interrupt.hpp"
#include "memory/buffer.hpp"

namespace skr::cuda {
namespace {

void check_fft(Result result, const char* doing, const Cufft::Batch& batch) {
  if (result == constants::success) {
    return;
  }
  const bool is_too_large =
      result == constants::fft_invalid_size || result == constants::fft_not_supported;
  const bool lacks_memory = result == constants::fft_allocation_failed;
  fail(lacks_memory   ? SKR_ERROR_OUT_OF_MEMORY
       : is_too_large ? SKR_ERROR_NOT_SUPPORTED
                      : SKR_ERROR_DEVICE,
       "cuFFT could not {} {} transforms of length {}: {}", doing, batch.count, batch.length,
       lacks_memory   ? "the GPU's memory has run out"
       : is_too_large ? "they pass its limits on size"
                      : fmt::format("status {}", result));
}

int type_of(const Cufft::Batch& batch) {
  const bool is_single = batch.real == DType::F32;
  switch (batch.kind) {
    case Fourier::Kind::RealForward: return is_single ? constants::fft_r2c : constants::fft_d2z;
    case Fourier::Kind::RealInverse: return is_single ? constants::fft_c2r : constants::fft_z2d;
    default: return is_single ? constants::fft_c2c : constants::fft_z2z;
  }
}

}  // namespace

bool Cufft::is_installed() {
  static NoExit::Site site;
  const NoExit no_exit(site);
  if (!no_exit.holds()) {
    return false;
  }
  const std::scoped_lock lock(mutex_);
  if (!was_sought_) {
    try {
      const SharedLibrary library = first_toolkit_library(
          ToolkitLibrary::Cufft, device_.properties().architecture, compiler_());
#define SKR_ROW(member, symbol, parameters) library.bind(api_.member, #symbol);
      SKR_CUFFT_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
    } catch (const Error&) {
      api_ = {};
    }
    was_sought_ = true;
  }
  return api_.create != nullptr;
}

void Cufft::make_room(int64_t length) {
  size_t kept = 0;
  for (const Plan& plan : plans_) {
    length += plan.batch.length;
    kept += length <= most_planned && kept + 1 < most_plans ? 1 : 0;
  }
  if (kept < plans_.size()) {
    device_.synchronize();  // any stream may still be using one
  }
  for (; kept < plans_.size(); plans_.pop_back()) {
    api_.destroy(plans_.back().handle);
  }
}

Result Cufft::make(Plan& plan) {
  if (const Result result = api_.create(&plan.handle); result != constants::success) {
    return result;
  }
  long long length = plan.batch.length;
  long long* extent = plan.batch.across ? &length : nullptr;  // null means dense rows
  const int64_t count = plan.batch.count;
  Result result = api_.set_auto_allocation(plan.handle, 0);
  if (result == constants::success) {
    result = api_.make_plan(plan.handle, 1, &length, extent, count, 1, extent, count, 1,
                            type_of(plan.batch), count, &plan.work_bytes);
  }
  if (result != constants::success) {
    api_.destroy(plan.handle);
  }
  return result;
}

const Cufft::Plan& Cufft::plan_for(const Batch& batch) {
  if (const auto known = std::ranges::find(plans_, batch, &Plan::batch); known != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, known);
    return plans_.front();
  }
  const Uninterrupted locked;
  std::list<Plan> fresh{{batch, 0, 0}};
  make_room(batch.length);
  Result result = make(fresh.front());
  if (result == constants::fft_allocation_failed) {
    make_room(most_planned);
    memory_.trim();
    result = make(fresh.front());
  }
  check_fft(result, "plan", batch);
  plans_.splice(plans_.begin(), fresh);
  return plans_.front();
}

void Cufft::transform(const Batch& batch, std::byte* input, std::byte* output, Stream& stream) {
  static NoExit::Site site;
  const NoExit no_exit(site);
  no_exit.require("cuFFT");
  Batch planned = batch;
  planned.kind = batch.kind == Fourier::Kind::Inverse ? Fourier::Kind::Forward : batch.kind;
  const int direction =
      batch.kind == Fourier::Kind::Inverse || batch.kind == Fourier::Kind::RealInverse
          ? constants::fft_inverse
          : constants::fft_forward;
  // A pool that is short of memory may evaluate other transforms, so it is asked without the lock.
  for (std::optional<Buffer> work;;) {
    std::unique_lock lock(mutex_);
    size_t needed = 0;
    {
      const CudaDevice::Scope cuda(device_);
      const Plan& plan = plan_for(planned);
      needed = plan.work_bytes;
      if (needed <= (work ? work->bytes() : 0)) {
        check_fft(api_.set_stream(plan.handle, native_of(stream)), "take the stream for", batch);
        if (work) {
          check_fft(api_.set_work_area(plan.handle, work->data()), "take memory for", batch);
        }
        return check_fft(api_.execute(plan.handle, input, output, direction), "run", batch);
      }
    }
    lock.unlock();
    work.emplace(memory_, needed, stream);
  }
}

}  // namespace skr::cuda
