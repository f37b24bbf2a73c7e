#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "base/arithmetic.hpp"
#include "device/stream.hpp"
#include "skerry/device.h"

namespace skr {

/// Numbered as skr_memory_kind.
enum class MemoryKind : uint8_t { Device, Pinned, Managed, Host };
constexpr size_t memory_kind_count = 4;
std::string_view name_of(MemoryKind kind);

/// Regions are multiples of this size, and aligned to it.
constexpr size_t region_granule = 2 * MiB;

/// One processor, for the life of one context. When the context ends the object is marked lost and
/// kept, so that whatever refers to it can say what happened. Thread-safe.
class Device {
 public:
  explicit Device(skr_device id) : id_(id) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  skr_device id() const { return id_; }
  std::string name() const;
  bool is_host() const { return id_ == SKR_DEVICE_CPU; }

  bool lost() const { return loss_.load(std::memory_order_relaxed) != nullptr; }
  /// `reason` completes "its context was lost: ", and must last for ever. The first one stays.
  void mark_lost(const char* reason);
  void require_usable() const;

  /// Null when the memory has run out.
  virtual std::byte* map_region(MemoryKind kind, size_t bytes) = 0;
  /// No work may still be using the region.
  virtual void unmap_region(MemoryKind kind, std::byte* base, size_t bytes) noexcept = 0;
  /// What the driver knows of an address that isn't Skerry's.
  virtual MemoryKind classify(const void* pointer) = 0;
  /// Between ranges that don't overlap, in any memory but MemoryKind::Host.
  virtual void enqueue_copy(void* target, const void* source, size_t bytes, Stream& stream) = 0;

  /// An event after all the work now on all of the device's streams.
  virtual std::shared_ptr<Event> record_everything() = 0;
  virtual void synchronize() = 0;

  virtual skr_device_info describe() = 0;

  Stream& default_stream() const { return *default_stream_; }
  /// A `blocking` one synchronises with the default stream.
  StreamLease create_stream(bool blocking = false);
  StreamLease per_thread_stream();
  /// The one Stream for a native handle. Its native stream is usable for as long as the caller's
  /// handle is.
  std::shared_ptr<Stream> find_stream(void* native);

 protected:
  /// A derived constructor calls this last.
  void open_default_stream();

  virtual std::shared_ptr<Stream> make_stream(Stream::Origin origin, void* native) = 0;
  virtual void* create_native_stream(bool blocking) = 0;
  /// A number that, unlike the handle, is never reused.
  virtual uint64_t identify(void* native) = 0;

 private:
  std::shared_ptr<Stream> stream_for(void* native, Stream::Origin origin);

  const skr_device id_;
  std::atomic<const char*> loss_ = nullptr;
  std::shared_ptr<Stream> default_stream_;

  std::mutex mutex_;
  std::unordered_map<uint64_t, std::weak_ptr<Stream>> streams_;
  size_t sweep_at_ = 64;
};

}  // namespace skr
