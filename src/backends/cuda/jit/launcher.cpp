#include "backends/cuda/jit/launcher.hpp"

#include <limits>

#include "base/error.hpp"
#include "base/trace.hpp"

namespace skr::cuda {

CUfunc_st* Launcher::function_for(const Launch& launch) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[launch.key.bytes()];
  lock.unlock();
  if (CUfunc_st* function = entry.function.load()) [[likely]] {
    return function;
  }
  const std::scoped_lock loading(entry.loading);
  if (entry.function.load() == nullptr) {
    const std::string image = compiler_().image(launch.text(), device_.properties().architecture);
    const CudaDevice::Scope cuda(device_);
    CUmod_st* module = nullptr;
    CUfunc_st* function = nullptr;
    cuda.check(cuda->module_load(&module, image.data()), "load a kernel");
    try {
      cuda.check(cuda->module_function(&function, module, "skerry_kernel"), "load a kernel");
      if (launch.shared_bytes > 0) {
        cuda.check(cuda->function_set(function, constants::max_dynamic_shared,
                                      static_cast<int>(launch.shared_bytes)),
                   "give a kernel its shared memory");
      }
    } catch (...) {
      cuda->module_unload(module);
      throw;
    }
    entry.function = function;
  }
  return entry.function.load();
}

void Launcher::launch(const Launch& launch, Stream& stream) {
  if (launch.blocks > std::numeric_limits<int32_t>::max()) {
    fail(SKR_ERROR_NOT_SUPPORTED, "the operation needs {} thread blocks, more than a launch allows",
         launch.blocks);
  }
  if (trace::active()) [[unlikely]] {
    trace::add_source(generated_source(launch));
  }
  CUfunc_st* function = function_for(launch);
  void* parameter = const_cast<void*>(launch.arguments.data());
  const CudaDevice::Scope cuda(device_);
  cuda.check(cuda->launch(function, static_cast<unsigned>(launch.blocks), 1, 1,
                          static_cast<unsigned>(launch.threads), 1, 1,
                          static_cast<unsigned>(launch.shared_bytes), native_of(stream), &parameter,
                          nullptr),
             "launch a kernel");
}

}  // namespace skr::cuda
