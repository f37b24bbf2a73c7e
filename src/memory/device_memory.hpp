#pragma once

#include <array>
#include <memory>

#include "memory/pool.hpp"
#include "skerry/memory.h"

namespace skr {

class Stager;

/// The bytes in use in every user-visible pool.
Ledger& global_ledger();

/// What the layers above can do to free memory before an allocation fails.
void set_reclaimer(void (*reclaim)());
void set_pressure_hook(skr_pressure_hook hook, void* context);

/// One device's pools, and the transfers into and out of them. Thread-safe.
class DeviceMemory {
 public:
  explicit DeviceMemory(Device& device);
  ~DeviceMemory();

  Device& device() const { return device_; }
  Pool& pool(MemoryKind kind) const { return *pools_[static_cast<size_t>(kind)]; }

  /// From ordinary memory, which may be reused when this returns, in the order of `stream`.
  void upload(void* target, const void* source, size_t bytes, Stream& stream);
  /// To ordinary memory, which is filled when this returns.
  void download(void* target, const void* source, size_t bytes, Stream& stream);
  /// As skr_memory_copy.
  void copy(void* target, const void* source, size_t bytes, Stream& stream);

  Pool::Usage usage() const;
  void trim();

 private:
  bool is_ordinary(const void* pointer, size_t bytes) const;

  Device& device_;
  std::array<std::unique_ptr<Pool>, memory_kind_count> pools_;
  std::unique_ptr<Stager> stager_;  // null on the host
};

}  // namespace skr
