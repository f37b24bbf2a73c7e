#include "runtime/runtime.hpp"

#include <algorithm>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/cpu_device.hpp"
#include "backends/cuda/cuda_backend.hpp"
#include "base/error.hpp"
#include "base/exit.hpp"
#include "base/fork.hpp"
#include "base/immortal.hpp"
#include "base/parallel.hpp"
#include "base/settings.hpp"
#include "schedule/retention.hpp"

namespace skr {
namespace {

constexpr const char* lost_in_fork =
    "this process was forked after CUDA started, and CUDA doesn't survive a fork";

}  // namespace

struct Runtime::Gpu {
  Gpu(Runtime& owner, const cuda::Driver& driver, int ordinal)
      : device(driver, ordinal),
        backend(device, owner.host(), [this, &owner]() -> const cuda::Compiler& {
          return owner.compiler(device.properties().architecture);
        }) {}

  cuda::CudaDevice device;
  cuda::CudaBackend backend;
};

Runtime& runtime() { return immortal<Runtime>(); }

Runtime::Runtime()
    : host_device_(std::make_unique<cpu::CpuDevice>()),
      host_(std::make_unique<cpu::CpuBackend>(*host_device_)) {
  set_reclaimer([] { orphans::release(orphans::Urgency::Desperate); });
  on_fork(before_fork, after_fork, after_fork_in_child);
}

Runtime::~Runtime() = default;

/// Under `opening_`.
template <class Library, class Open>
const Library& Runtime::open(std::unique_ptr<Library>& library, const Open& make) {
  if (!library) {
    static NoExit::Site site;
    const NoExit no_exit(site);
    try {
      no_exit.require("CUDA");
      library = std::make_unique<Library>(make());
    } catch (const Error& error) {
      throw Error(SKR_ERROR_NO_DEVICE, error.what());
    }
  }
  return *library;
}

const cuda::Driver& Runtime::driver() {
  if (forked_from_cuda_) {
    throw Error(SKR_ERROR_DEVICE_LOST, lost_in_fork);
  }
  const std::scoped_lock lock(opening_);
  return open(driver_, [] { return cuda::Driver(); });
}

const cuda::Compiler& Runtime::compiler(int architecture) {
  const std::scoped_lock lock(opening_);
  return open(compilers_[architecture], [&] { return cuda::Compiler::for_gpu(architecture); });
}

Backend& Runtime::find(skr_device device) {
  if (device == SKR_DEVICE_DEFAULT) {
    device = settings::device();
  }
  if (device == SKR_DEVICE_DEFAULT) {
    Backend* gpu = automatic_gpu();
    return gpu != nullptr ? *gpu : *host_;
  }
  if (device == SKR_DEVICE_CPU) {
    return *host_;
  }
  if (device < SKR_DEVICE_CUDA) {
    fail(SKR_ERROR_ARGUMENT, "{} is not a device", device);
  }
  const auto ordinal = static_cast<size_t>(device - SKR_DEVICE_CUDA);
  cuda::CudaBackend* started = ordinal < max_gpus ? gpus_[ordinal].load() : nullptr;
  if (started != nullptr && (forked_from_cuda_ || !started->gpu().was_reset())) {
    started->device().require_usable();
    return *started;
  }
  try {
    return start_gpu(static_cast<int>(ordinal));
  } catch (const Error& error) {
    fail(error.status(), "{} is not available: {}", device_name(device), error.what());
  }
}

int Runtime::gpu_count() {
  try {
    return driver().gpus();
  } catch (const Error& error) {
    if (error.status() != SKR_ERROR_NO_DEVICE) {
      throw;
    }
    return 0;
  }
}

GpuBackend& Runtime::find_gpu(skr_device device) {
  device = device == SKR_DEVICE_DEFAULT ? settings::device() : device;
  constexpr const char* need = "CUDA code needs a GPU";
  if (device == SKR_DEVICE_CPU) {
    fail(SKR_ERROR_NO_DEVICE, "{}, but the device is cpu", need);
  }
  try {
    // A module that is compiled already can run on a GPU that "auto" passes over.
    if (device == SKR_DEVICE_DEFAULT) {
      const Backend* gpu = automatic_gpu();
      device = gpu != nullptr ? gpu->device().id() : SKR_DEVICE_CUDA;
    }
    return dynamic_cast<GpuBackend&>(find(device));
  } catch (const Error& error) {
    if (error.status() != SKR_ERROR_NO_DEVICE) {
      throw;
    }
    fail(SKR_ERROR_NO_DEVICE, "{}, but {}", need, error.what());
  }
}

Backend& Runtime::start_gpu(int ordinal) {
  const cuda::Driver& opened = driver();
  const std::scoped_lock lock(starting_);
  if (static_cast<size_t>(ordinal) >= max_gpus) {
    fail(SKR_ERROR_NO_DEVICE, "Skerry uses at most {} GPUs, and the driver sees {}", max_gpus,
         opened.gpus());
  }
  auto& slot = gpus_[static_cast<size_t>(ordinal)];
  if (slot.load() == nullptr || slot.load()->gpu().was_reset()) {
    slot = &all_gpus_.emplace_back(std::make_unique<Gpu>(*this, opened, ordinal))->backend;
    routing_changed();
  }
  return *slot.load();
}

Backend& Runtime::require_usable_gpu(int ordinal) {
  compiler(driver().properties(ordinal).architecture);
  return find(SKR_DEVICE_CUDA + ordinal);
}

Backend& Runtime::require_automatic_gpu() {
  for (int ordinal = 0; automatic_gpu_ == SKR_DEVICE_DEFAULT; ++ordinal) {
    try {
      automatic_gpu_ = require_usable_gpu(ordinal).device().id();
    } catch (const Error& error) {
      if (error.status() == SKR_ERROR_DEVICE_LOST || ordinal + 1 >= driver().gpus()) {
        throw;
      }
    }
  }
  return find(automatic_gpu_);
}

Backend* Runtime::automatic_gpu() {
  if (automatic_gpu_failed_) {
    return nullptr;
  }
  try {
    return &require_automatic_gpu();
  } catch (const Error& error) {
    if (error.status() == SKR_ERROR_DEVICE_LOST && !forked_from_cuda_) {
      throw;  // a kernel faulted: carrying on quietly on the CPU would hide that
    }
    automatic_gpu_failed_ = true;
    return nullptr;
  }
}

Backend& Runtime::backend_of(Device& device) {
  Backend& backend = find(device.id());
  device.require_usable();
  return backend;
}

std::vector<Backend*> Runtime::usable_backends() {
  std::vector<Backend*> backends{host_.get()};
  for (const auto& slot : gpus_) {
    if (Backend* gpu = slot.load(); gpu != nullptr && !gpu->device().lost()) {
      backends.push_back(gpu);
    }
  }
  return backends;
}

void Runtime::refresh() {
  for (const auto& slot : gpus_) {
    if (cuda::CudaBackend* gpu = slot.load(); gpu != nullptr && !forked_from_cuda_) {
      gpu->gpu().was_reset();
    }
  }
}

void Runtime::synchronize() {
  for (const auto& slot : gpus_) {
    // After a fork or a reset there is no work left to wait for; after a fault, this reports it.
    if (cuda::CudaBackend* gpu = slot.load();
        gpu != nullptr && !forked_from_cuda_ && !gpu->gpu().was_reset()) {
      gpu->device().synchronize();
    }
  }
}

void Runtime::finish_tuning() {
  for (const auto& slot : gpus_) {
    if (cuda::CudaBackend* gpu = slot.load(); gpu != nullptr && !forked_from_cuda_) {
      gpu->finish_tuning();
    }
  }
}

// The child gets only the forking thread, so no other may be holding a lock that it will need.
void Runtime::before_fork() {
  Runtime& self = runtime();
  self.opening_.lock();
  GraphLock::acquire();
  for (size_t kind = 0; kind < memory_kind_count; ++kind) {
    self.host_->memory().pool(static_cast<MemoryKind>(kind)).lock();
  }
}

void Runtime::after_fork() {
  Runtime& self = runtime();
  for (size_t kind = 0; kind < memory_kind_count; ++kind) {
    self.host_->memory().pool(static_cast<MemoryKind>(kind)).unlock();
  }
  GraphLock::release();
  self.opening_.unlock();
}

void Runtime::after_fork_in_child() {
  after_fork();
  abandon_worker_threads();
  Runtime& self = runtime();
  if (self.driver_) {
    self.forked_from_cuda_ = true;
    for (const auto& gpu : self.all_gpus_) {
      gpu->device.mark_lost(lost_in_fork);
    }
    routing_changed();
  }
}

}  // namespace skr
