#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace skr {

/// A GPU that runs nothing, and tracks what is ordered after what with vector clocks.
///
/// Work finishes only when the host waits for it or, by chance, when it polls. Native stream
/// handles are reused, and using one that is destroyed or is another thread's is a violation.
class SimulatedDevice final : public Device {
 public:
  SimulatedDevice(size_t capacity, uint64_t seed);

  /// Enqueues work that uses the range, or with a null stream uses it on the host. It is a
  /// violation unless all earlier work on the range is ordered before it.
  void touch(const std::byte* base, size_t bytes, Stream* stream);

  /// A stream that belongs to the test, as a PyTorch or Fortran program's would.
  void* create_foreign_stream() { return create_native_stream(false); }
  void destroy_foreign_stream(void* native);

  /// Ignores every device-side wait from now on, as a pool that forgot them would.
  void drop_waits() { drops_waits_ = true; }

  /// Sees each new region's address before the pool does. Set it before any thread allocates.
  std::function<void(std::byte*)> on_map = [](std::byte*) {};

  std::vector<std::string> violations();
  size_t mapped_bytes();
  /// Of anything that would enter the driver.
  int64_t driver_calls();

  std::byte* map_region(MemoryKind kind, size_t bytes) override;
  void unmap_region(MemoryKind kind, std::byte* base, size_t bytes) noexcept override;
  MemoryKind classify(const void* /*pointer*/) override { return MemoryKind::Device; }
  void enqueue_copy(void* target, const void* source, size_t bytes, Stream& stream) override;
  std::shared_ptr<Event> record_everything() override;
  void synchronize() override { record_everything()->synchronize(); }

 private:
  class SimulatedEvent;
  class SimulatedStream;

  /// For each queue, how much of its work is known to come before.
  using Clock = std::map<size_t, uint64_t>;
  struct Use {
    uintptr_t end;
    size_t queue;
    uint64_t tick;
  };

  std::shared_ptr<Stream> make_stream(Stream::Origin origin, void* native) override;
  skr_device_info describe() override { return {}; }
  void* create_native_stream(bool blocking) override;
  uint64_t identify(void* native) override;

  std::unique_lock<std::mutex> enter_driver();
  static void merge(Clock& into, const Clock& other);
  bool poll(const Clock& clock);
  /// Checks and removes the uses of a range.
  void claim(uintptr_t begin, uintptr_t end, const Clock& after, const char* doing);

  std::mutex mutex_;
  const size_t capacity_;
  size_t mapped_ = 0;
  int64_t driver_calls_ = 0;
  std::mt19937_64 random_;
  std::atomic<bool> drops_waits_ = false;
  std::vector<Clock> queues_;
  std::map<void*, size_t> handles_;
  Clock finished_;
  std::map<uintptr_t, Use> uses_;
  std::vector<std::string> violations_;
};

}  // namespace skr
