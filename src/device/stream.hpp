#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>

#include "device/event.hpp"

namespace skr {

class Stream;

/// Names all the work that was on a stream when the mark was taken. Taking one is a plain load:
/// the event behind it is recorded only if another stream or the host asks to wait for it.
using Mark = uint64_t;

/// The work on `stream` up to `mark`.
struct StreamUse {
  std::shared_ptr<Stream> stream;
  Mark mark = 0;
};

/// A queue of work and its timeline. The object outlives the native stream for as long as memory
/// refers to it; a StreamLease is what keeps the native stream usable. Thread-safe.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  enum class Origin : uint8_t {
    Default,    ///< always usable
    Owned,      ///< destroyed with its last lease
    PerThread,  ///< its handle means this stream only on the thread that made the object
    Foreign,    ///< its handle may be dangling, except while it is leased or was just passed in
  };

  Stream(Device& device, Origin origin, void* native);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  Device& device() const { return device_; }
  void* native() const { return native_; }
  /// 0 for a default stream; otherwise unique in the process.
  uint64_t id() const { return origin_ == Origin::Default ? 0 : serial_; }
  /// Work is complete when the call that enqueues it returns.
  bool synchronous() const { return synchronous_; }
  bool is_per_thread() const { return origin_ == Origin::PerThread; }
  /// Its last lease has ended, so it will probably not be used again.
  bool retired() const { return retired_.load(std::memory_order_relaxed); }

  /// Throws if the calling thread can't enqueue work here.
  void require_usable() const;

  /// Take it after enqueuing the work that it is to cover.
  Mark mark() const { return epoch_.load(); }
  StreamUse use() { return {shared_from_this(), mark()}; }

  /// Orders later work here after `other`'s work up to `mark`, without blocking the host.
  void wait_for(Stream& other, Mark mark);
  void wait_for(Event& event);
  bool finished(Mark mark);
  /// finished(), as far as is known without asking the driver.
  bool known_finished(Mark mark) const { return synchronous_ || mark <= finished_.load(); }
  /// Blocks until finished(mark).
  void finish(Mark mark);

  virtual std::shared_ptr<Event> record(bool timed) = 0;
  virtual void synchronize() = 0;
  virtual bool idle() = 0;

  /// Where each of the device's pools keeps its arena for this stream.
  static constexpr size_t pool_slots = 5;
  std::atomic<void*>& pool_slot(size_t pool) { return pool_slots_[pool]; }

 protected:
  virtual void enqueue_wait(Event& event) = 0;
  /// Called once, when an owned stream's last lease ends.
  virtual void destroy() noexcept {}

 private:
  friend class StreamLease;

  struct Cover {
    std::shared_ptr<Event> event;
    Mark mark = 0;
  };
  struct Waited {
    uint64_t serial = 0;
    Mark mark = 0;
  };

  bool reachable() const;
  Cover cover(Mark mark);
  void note_finished(Mark mark);
  bool begin_lease();
  void end_lease() noexcept;

  Device& device_;
  const Origin origin_;
  void* const native_;
  const uint64_t serial_;
  const bool synchronous_;
  const std::thread::id thread_ = std::this_thread::get_id();
  std::atomic<Mark> epoch_ = 1;
  std::atomic<Mark> finished_ = 0;
  std::atomic<bool> retired_ = false;
  std::array<std::atomic<void*>, pool_slots> pool_slots_{};

  std::mutex mutex_;
  int leases_ = 0;
  Cover latest_;
  std::array<Waited, 16> waited_{};  // only saves repeated waits, so entries may evict each other
};

/// A shared right to enqueue on a stream. When the last one ends the stream records a final event,
/// and an owned stream is destroyed.
class StreamLease {
 public:
  StreamLease() = default;
  /// Empty if `stream` has been destroyed.
  explicit StreamLease(const std::shared_ptr<Stream>& stream);

  explicit operator bool() const { return stream_ != nullptr; }
  Stream& operator*() const { return *stream_; }
  Stream* operator->() const { return stream_.get(); }

 private:
  std::shared_ptr<Stream> stream_;  // its deleter ends the lease
};

}  // namespace skr
