// Raw memory from the stream-ordered allocator, and its registry.
#ifndef SKERRY_CPP_MEMORY_HPP
#define SKERRY_CPP_MEMORY_HPP

#include <cstdint>

#include "skerry/cpp/device.hpp"
#include "skerry/memory.h"

namespace skerry {

enum class MemoryKind : skr_memory_kind {
  device = SKR_MEMORY_DEVICE,
  pinned = SKR_MEMORY_PINNED,
  managed = SKR_MEMORY_MANAGED,
  host = SKR_MEMORY_HOST
};

/// Owns an allocation, which it frees in the order of the associated stream.
class Memory {
 public:
  Memory() = default;

  explicit Memory(std::int64_t bytes, MemoryKind kind = MemoryKind::device,
                  const Stream& stream = {}) {
    check(skr_memory_allocate(bytes, static_cast<skr_memory_kind>(kind), stream.handle(),
                              owner_.out()));
  }

  /// On a bare cudaStream_t, which is used only during the call.
  Memory(std::int64_t bytes, MemoryKind kind, Device device, void* native_stream) {
    check(skr_memory_allocate_native(bytes, static_cast<skr_memory_kind>(kind),
                                     static_cast<skr_device>(device), native_stream, owner_.out()));
  }

  void* data() const noexcept { return owner_.get(); }

 private:
  detail::Owner<void*, skr_memory_free> owner_;
};

/// Keeps another allocator's memory in the registry.
class Registration {
 public:
  Registration(void* base, std::int64_t bytes, MemoryKind kind, const Stream& stream = {}) {
    check(skr_memory_register(base, bytes, static_cast<skr_memory_kind>(kind), stream.handle()));
    *owner_.out() = base;
  }

 private:
  detail::Owner<void*, skr_memory_unregister> owner_;
};

/// Answers for any address inside a live or registered allocation.
inline skr_memory_info describe_memory(const void* pointer) {
  return detail::struct_of<skr_memory_info>(skr_memory_describe, pointer);
}

/// Hands the allocation around `pointer` to a stream, which first waits for the old one's work.
inline void set_memory_stream(const void* pointer, const Stream& stream) {
  check(skr_memory_set_stream(pointer, stream.handle()));
}

inline void set_memory_stream(const void* pointer, Device device, void* native_stream) {
  check(skr_memory_set_native_stream(pointer, static_cast<skr_device>(device), native_stream));
}

inline void copy_memory(void* target, const void* source, std::int64_t bytes,
                        const Stream& stream = {}) {
  check(skr_memory_copy(target, source, bytes, stream.handle()));
}

inline void trim_memory() { check(skr_memory_trim()); }

inline int64_t host_memory_capacity() {
  int64_t bytes = 0;
  check(skr_memory_host_capacity(&bytes));
  return bytes;
}

inline skr_memory_usage memory_usage(Device device, MemoryKind kind) {
  return detail::struct_of<skr_memory_usage>(skr_memory_get_usage, static_cast<skr_device>(device),
                                             static_cast<skr_memory_kind>(kind));
}

/// `hook` is called before an allocation fails, to free what it can. nullptr removes it.
inline void set_pressure_hook(void (*hook)(std::int64_t bytes_wanted, void* context) noexcept,
                              void* context = nullptr) {
  check(skr_memory_set_pressure_hook(hook, context));
}

}  // namespace skerry

#endif
