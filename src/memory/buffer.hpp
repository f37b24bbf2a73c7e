#pragma once

#include <functional>
#include <vector>

#include "base/spin_lock.hpp"
#include "memory/device_memory.hpp"

namespace skr {

struct Lender;

/// An array's bytes on one device, with the work that last wrote and has since read them.
///
/// Work that uses a buffer is enqueued between begin_read and end_read, or begin_write and
/// end_write. That makes its stream wait for the others, and keeps the memory from being reused
/// too soon. Thread-safe.
class Buffer {
 public:
  /// Pool memory, associated with `stream`.
  Buffer(DeviceMemory& memory, size_t bytes, Stream& stream);
  /// Someone else's memory, whose contents are ready in the order of `stream`.
  Buffer(DeviceMemory& memory, std::byte* data, size_t bytes, Stream& stream);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  /// Never waits, and makes no driver call.
  ~Buffer();

  DeviceMemory& memory() const { return memory_; }
  std::byte* data() const { return data_; }
  size_t bytes() const { return bytes_; }

  /// Has someone else's memory given back after the buffer and the work on it have ended.
  void set_lender(std::unique_ptr<Lender> lender) noexcept;

  void begin_read(Stream& stream);
  void end_read(Stream& stream);
  void begin_write(Stream& stream);
  void end_write(Stream& stream);

  /// The stream that it was allocated on, or last handed to.
  std::shared_ptr<Stream> stream();
  /// Orders `stream` after all the work on the buffer, and makes it the associated stream.
  void hand_to(Stream& stream);

 private:
  DeviceMemory& memory_;
  const bool alone_;  ///< in a driver allocation of its own
  std::byte* const data_;
  const size_t bytes_;
  const bool pooled_;
  std::unique_ptr<Lender> lender_;

  SpinLock lock_;
  std::shared_ptr<Stream> associated_;
  StreamUse writer_;  // these two stay empty on the host, where work is synchronous
  std::vector<StreamUse> readers_;
};

}  // namespace skr
