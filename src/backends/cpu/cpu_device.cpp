#include "backends/cpu/cpu_device.hpp"

#include <chrono>

#include "base/host_copy.hpp"
#include "base/parallel.hpp"
#include "base/resources.hpp"
#include "device/host_pages.hpp"

namespace skr::cpu {
namespace {

class CpuEvent final : public Event {
 public:
  using Event::Event;

  bool done() override { return true; }
  void synchronize() override {}
  double seconds_since(Event& start) override {
    return std::chrono::duration<double>(time_ - static_cast<CpuEvent&>(start).time_).count();
  }

 private:
  const std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class CpuStream final : public Stream {
 public:
  using Stream::Stream;

  std::shared_ptr<Event> record(bool /*timed*/) override { return device().record_everything(); }
  void synchronize() override {}

 private:
  void enqueue_wait(Event& event) override { event.synchronize(); }
  bool idle() override { return true; }
};

}  // namespace

CpuDevice::CpuDevice() : Device(SKR_DEVICE_CPU) { open_default_stream(); }

std::byte* CpuDevice::map_region(MemoryKind /*kind*/, size_t bytes) {
  return map_host_pages(bytes);
}

void CpuDevice::unmap_region(MemoryKind /*kind*/, std::byte* base, size_t bytes) noexcept {
  unmap_host_pages(base, bytes);
}

void CpuDevice::enqueue_copy(void* target, const void* source, size_t bytes, Stream& /*stream*/) {
  copy_on_host(target, source, bytes);
}

std::shared_ptr<Event> CpuDevice::record_everything() { return std::make_shared<CpuEvent>(*this); }

std::shared_ptr<Stream> CpuDevice::make_stream(Stream::Origin origin, void* native) {
  return std::make_shared<CpuStream>(*this, origin, native);
}

skr_device_info CpuDevice::describe() {
  return {0, memory_capacity(), available_memory(), thread_count(), 0, "CPU"};
}

void* CpuDevice::create_native_stream(bool /*blocking*/) {
  return reinterpret_cast<void*>(next_token_++);
}

}  // namespace skr::cpu
