#include "memory/device_memory.hpp"

#include "base/error.hpp"
#include "base/host_copy.hpp"
#include "base/immortal.hpp"
#include "base/settings.hpp"
#include "memory/buffer.hpp"
#include "memory/registry.hpp"
#include "memory/stager.hpp"

namespace skr {
namespace {

struct PressureHook {
  SpinLock lock;
  skr_pressure_hook hook = nullptr;
  void* context = nullptr;
};

std::atomic<void (*)()> reclaimer = nullptr;

void relieve_pressure(size_t bytes) {
  thread_local bool running = false;  // a hook that allocates must not be called again
  auto& installed = immortal<PressureHook>();
  std::unique_lock lock(installed.lock);
  const skr_pressure_hook hook = installed.hook;
  void* context = installed.context;
  lock.unlock();
  void (*const reclaim)() = reclaimer;
  if (reclaim != nullptr) {
    reclaim();
  }
  if (hook != nullptr && !running) {
    running = true;
    hook(static_cast<int64_t>(bytes), context);
    running = false;
    if (reclaim != nullptr) {
      reclaim();  // the hook may have released arrays
    }
  }
}

}  // namespace

Ledger& global_ledger() { return immortal<Ledger>(); }

void set_reclaimer(void (*reclaim)()) { reclaimer = reclaim; }

void set_pressure_hook(skr_pressure_hook hook, void* context) {
  auto& installed = immortal<PressureHook>();
  const std::scoped_lock lock(installed.lock);
  installed.hook = hook;
  installed.context = context;
}

DeviceMemory::DeviceMemory(Device& device) : device_(device) {
  for (size_t kind = 0; kind < memory_kind_count; ++kind) {
    pools_[kind] =
        std::make_unique<Pool>(device, static_cast<MemoryKind>(kind), kind, global_ledger(),
                               Pool::Policy{settings::memory_limit, relieve_pressure});
  }
  if (!device.is_host()) {
    stager_ = std::make_unique<Stager>(device, memory_kind_count);
  }
}

DeviceMemory::~DeviceMemory() = default;

void DeviceMemory::upload(void* target, const void* source, size_t bytes, Stream& stream) {
  if (stager_) {
    stager_->upload(static_cast<std::byte*>(target), static_cast<const std::byte*>(source), bytes,
                    stream);
  } else {
    copy_on_host(target, source, bytes);
  }
}

void DeviceMemory::download(void* target, const void* source, size_t bytes, Stream& stream) {
  if (stager_) {
    stager_->download(static_cast<std::byte*>(target), static_cast<const std::byte*>(source), bytes,
                      stream);
  } else {
    copy_on_host(target, source, bytes);
  }
}

bool DeviceMemory::is_ordinary(const void* pointer, size_t bytes) const {
  const std::optional<PointerInfo> known = registry::find(pointer);
  if (!known || known->bytes == 0) {
    if (registry::is_pooled(pointer)) {
      fail(SKR_ERROR_UNKNOWN_POINTER, "the memory at {} isn't allocated: it may have been freed",
           pointer);
    }
    return device_.classify(pointer) == MemoryKind::Host;
  }
  const size_t room = known->bytes - (address_of(pointer) - address_of(known->base));
  if (bytes > room) {
    fail(SKR_ERROR_ARGUMENT, "can't copy {} bytes at {}: the allocation has only {} from there",
         bytes, pointer, room);
  }
  const Device& owner = known->stream->device();
  if (device_.is_host() && !owner.is_host() && known->kind == MemoryKind::Device) {
    fail(SKR_ERROR_ARGUMENT, "the memory at {} is on {}, but the stream is on the CPU", pointer,
         owner.name());
  }
  return owner.is_host() || known->kind == MemoryKind::Host;
}

void DeviceMemory::copy(void* target, const void* source, size_t bytes, Stream& stream) {
  const bool to_ordinary = is_ordinary(target, bytes);
  const bool from_ordinary = is_ordinary(source, bytes);
  if (device_.is_host() || (to_ordinary && from_ordinary)) {
    stream.synchronize();
    copy_on_host(target, source, bytes);
  } else if (from_ordinary) {
    upload(target, source, bytes, stream);
  } else if (to_ordinary) {
    download(target, source, bytes, stream);
  } else if (!ranges_overlap(target, source, bytes)) {
    device_.enqueue_copy(target, source, bytes, stream);
  } else if (target != source) {
    const Buffer between(*this, bytes, stream);
    device_.enqueue_copy(between.data(), source, bytes, stream);
    device_.enqueue_copy(target, between.data(), bytes, stream);
  }
}

Pool::Usage DeviceMemory::usage() const {
  Pool::Usage total;
  for (const auto& pool : pools_) {
    total += pool->usage();
  }
  return total;
}

void DeviceMemory::trim() {
  for (const auto& pool : pools_) {
    pool->trim();
  }
  if (stager_) {
    stager_->trim();
  }
}

}  // namespace skr
