#pragma once

#include "device/device.hpp"

namespace skr::cpu {

/// The host. Its streams are synchronous, and every kind of memory is ordinary memory.
class CpuDevice final : public Device {
 public:
  CpuDevice();

  std::byte* map_region(MemoryKind kind, size_t bytes) override;
  void unmap_region(MemoryKind kind, std::byte* base, size_t bytes) noexcept override;
  MemoryKind classify(const void* /*pointer*/) override { return MemoryKind::Host; }
  void enqueue_copy(void* target, const void* source, size_t bytes, Stream& stream) override;
  std::shared_ptr<Event> record_everything() override;
  void synchronize() override {}
  skr_device_info describe() override;

 private:
  std::shared_ptr<Stream> make_stream(Stream::Origin origin, void* native) override;
  void* create_native_stream(bool blocking) override;
  uint64_t identify(void* native) override { return address_of(native); }

  std::atomic<uintptr_t> next_token_ = uintptr_t{1} << 56;  // above any address
};

}  // namespace skr::cpu
