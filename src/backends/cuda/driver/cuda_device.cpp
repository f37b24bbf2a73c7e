#include "backends/cuda/driver/cuda_device.hpp"

#include <array>

#include "backends/cuda/driver/cuda_stream.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "device/current_stream.hpp"
#include "device/host_pages.hpp"

namespace skr::cuda {
namespace {

/// After one of these every call on the context fails.
bool is_sticky(Result result) {
  using namespace constants;
  return result == uncorrectable_memory || result == illegal_address || result == launch_timeout ||
         result == failed_assertion || result == contained_fault || result == tensor_memory_leak ||
         result == client_terminated || result == external_fault ||
         (result >= first_hardware_fault && result <= last_hardware_fault);
}

/// Under WSL 2 the host faults if it touches any managed memory while any kernel runs. Both sides
/// can reach pinned memory at all times, so it stands in.
bool is_pinned(MemoryKind kind, const GpuProperties& gpu) {
  return kind == MemoryKind::Pinned || (kind == MemoryKind::Managed && !gpu.shares_managed_memory);
}

}  // namespace

CudaDevice::CudaDevice(const Driver& driver, int ordinal)
    : Device(SKR_DEVICE_CUDA + ordinal), driver_(driver), properties_(driver.properties(ordinal)) {
  driver.check(driver.context_retain(&context_, properties_.handle), "make a context");
  driver.check(driver.context_id(context_, &context_id_), "identify a context");
  open_default_stream();
}

bool CudaDevice::was_reset() {
  unsigned long long id = 0;
  const Result result = driver_.context_id(context_, &id);
  if (result == constants::success && id == context_id_) [[likely]] {
    return false;
  }
  constexpr Result unknown_error = 999;
  // A loss is for good, so a failure that says nothing of the context doesn't count as one.
  if (is_sticky(result) || result == constants::out_of_memory || result == unknown_error) {
    return false;
  }
  mark_lost(result == constants::deinitialized
                ? "the process is exiting"
                : "the device was reset, which ended the arrays, streams and memory on it");
  return true;
}

CudaDevice::Scope::Scope(CudaDevice& device) : device_(device) {
  if (device.lost() || device.was_reset()) [[unlikely]] {
    device.require_usable();
  }
  CUctx_st* current = nullptr;
  check(device.driver_.context_current(&current), "find the current context");
  if (current != device.context_) {
    check(device.driver_.context_push(device.context_), "enter the context");
    pushed_ = true;
  }
}

CudaDevice::Scope::Scope(CudaDevice& device, std::nothrow_t /*tag*/) noexcept : device_(device) {
  CUctx_st* current = nullptr;
  device.driver_.context_current(&current);
  pushed_ = current != device.context_ &&
            device.driver_.context_push(device.context_) == constants::success;
}

CudaDevice::Scope::~Scope() {
  if (pushed_) {
    CUctx_st* popped = nullptr;
    device_.driver_.context_pop(&popped);
  }
}

void CudaDevice::report(Result result, const char* doing) {
  if (is_sticky(result)) {
    const bool from_outside =
        result == constants::client_terminated || result == constants::external_fault;
    mark_lost(from_outside ? "the driver ended it, and CUDA can't go on after that in this process"
                           : "a kernel faulted, and CUDA can't go on after that in this process");
    fail(SKR_ERROR_DEVICE_LOST, "the context on {} was lost: {}: {}", name(),
         from_outside ? "the driver ended it" : "a kernel faulted", driver_.explain(result));
  }
  fail(result == constants::out_of_memory ? SKR_ERROR_OUT_OF_MEMORY : SKR_ERROR_DEVICE,
       "{} could not {}: {}", name(), doing, driver_.explain(result));
}

std::byte* CudaDevice::allocate(MemoryKind kind, size_t bytes) {
  const Scope cuda(*this);
  Address address = 0;
  void* pinned = nullptr;
  Result result = constants::success;
  if (is_pinned(kind, properties_)) {
    result = cuda->allocate_pinned(&pinned, bytes, constants::pinned_portable);
    address = address_of(pinned);
  } else if (kind == MemoryKind::Managed) {
    result = cuda->allocate_managed(&address, bytes, constants::attach_global);
  } else {
    result = cuda->allocate(&address, bytes);
  }
  if (result == constants::out_of_memory) {
    return nullptr;
  }
  cuda.check(result, "allocate memory");
  return reinterpret_cast<std::byte*>(address);
}

void CudaDevice::free(MemoryKind kind, std::byte* base) noexcept {
  release_if_alive([&](const Scope& cuda) {
    cuda.check(
        is_pinned(kind, properties_) ? cuda->free_pinned(base) : cuda->free(address_of(base)),
        "free memory");
  });
}

std::byte* CudaDevice::map_region(MemoryKind kind, size_t bytes) {
  // The driver calls an absurd size invalid, and could stall on one in managed memory.
  constexpr size_t beyond_any_machine = size_t{1} << 44;
  if (bytes > (kind == MemoryKind::Device ? properties_.memory : beyond_any_machine)) {
    return nullptr;
  }
  if (kind == MemoryKind::Host) {
    return map_host_pages(bytes);
  }
  std::byte* base = allocate(kind, bytes);
  // Only a pool needs the alignment, and it asks for whole granules.
  if (address_of(base) % region_granule == 0 || bytes % region_granule != 0) {
    return base;
  }
  free(kind, base);
  base = allocate(kind, bytes + region_granule);
  if (base == nullptr) {
    return nullptr;
  }
  std::byte* aligned = base + (round_up(address_of(base), region_granule) - address_of(base));
  try {
    const std::scoped_lock lock(mutex_);
    unaligned_[aligned] = base;
  } catch (...) {
    free(kind, base);
    throw;
  }
  return aligned;
}

void CudaDevice::unmap_region(MemoryKind kind, std::byte* base, size_t bytes) noexcept {
  if (kind == MemoryKind::Host) {
    unmap_host_pages(base, bytes);
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = unaligned_.extract(base)) {
      base = entry.mapped();
    }
  }
  free(kind, base);
}

MemoryKind CudaDevice::classify(const void* pointer) {
  const Scope cuda(*this);
  unsigned type = 0;
  unsigned managed = 0;
  std::array attributes{constants::pointer_memory_type, constants::pointer_is_managed};
  std::array<void*, 2> values{&type, &managed};
  cuda.check(cuda->pointer_attributes(2, attributes.data(), values.data(), address_of(pointer)),
             "look up an address");
  if (type == 0) {
    return MemoryKind::Host;
  }
  if (managed != 0) {
    return MemoryKind::Managed;
  }
  return type == constants::memory_type_host ? MemoryKind::Pinned : MemoryKind::Device;
}

void CudaDevice::enqueue_copy(void* target, const void* source, size_t bytes, Stream& stream) {
  if (bytes > 0) {
    const Scope cuda(*this);
    cuda.check(cuda->copy(address_of(target), address_of(source), bytes, native_of(stream)),
               "copy memory");
  }
}

std::shared_ptr<Event> CudaDevice::record_everything() {
  const Scope cuda(*this);
  auto event = std::make_shared<CudaEvent>(*this, false);
  // On an older driver the host waits instead, and an event never recorded counts as done.
  cuda.check(cuda->context_record != nullptr ? cuda->context_record(context_, event->native())
                                             : cuda->context_synchronize(),
             "record an event");
  return event;
}

void CudaDevice::synchronize() {
  if (is_interruptible()) {
    // An older driver has no event for all of a context's work.
    driver_.context_record != nullptr ? record_everything()->synchronize()
                                      : current_stream_on(*this).synchronize();
  }
  const Scope cuda(*this);
  cuda.check(cuda->context_synchronize(), "finish its work");
}

std::shared_ptr<Stream> CudaDevice::make_stream(Stream::Origin origin, void* native) {
  if (origin == Stream::Origin::Foreign) {
    const Scope cuda(*this);
    CUctx_st* context = nullptr;
    cuda.check(cuda->stream_context(static_cast<CUstream_st*>(native), &context),
               "look up a stream");
    if (context != context_) {
      fail(SKR_ERROR_ARGUMENT, "the stream {} isn't of the primary context on {}", native, name());
    }
  }
  try {
    return std::make_shared<CudaStream>(*this, origin, native);
  } catch (...) {
    if (origin == Stream::Origin::Owned) {
      release_if_alive(
          [&](const Scope& cuda) { cuda->stream_destroy(static_cast<CUstream_st*>(native)); });
    }
    throw;
  }
}

skr_device_info CudaDevice::describe() {
  const Scope cuda(*this);
  size_t free_bytes = 0;
  size_t bytes = 0;
  cuda.check(cuda->memory_info(&free_bytes, &bytes), "describe its memory");
  skr_device_info info{0,
                       static_cast<int64_t>(bytes),
                       static_cast<int64_t>(free_bytes),
                       properties_.multiprocessors,
                       driver_.version_number(),
                       {}};
  properties_.name.copy(info.name, sizeof info.name - 1);
  return info;
}

int CudaDevice::attribute(int which) {
  const Scope cuda(*this);
  int value = 0;
  if (cuda->device_attribute(&value, which, properties_.handle) != constants::success) {
    fail(SKR_ERROR_ARGUMENT, "{} has no attribute {}", name(), which);
  }
  return value;
}

void* CudaDevice::create_native_stream(bool blocking) {
  const Scope cuda(*this);
  CUstream_st* stream = nullptr;
  cuda.check(cuda->stream_create(&stream, blocking ? 0 : constants::stream_non_blocking),
             "make a stream");
  return stream;
}

uint64_t CudaDevice::identify(void* native) {
  const Scope cuda(*this);
  unsigned long long id = 0;
  cuda.check(cuda->stream_id(static_cast<CUstream_st*>(native), &id), "identify a stream");
  return id;
}

}  // namespace skr::cuda
