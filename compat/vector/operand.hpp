#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>

#include "skerry/skerry.h"

namespace skr::vector {

/// Owns a Skerry handle.
template <skr_status (*Release)(uint64_t)>
class Owned {
 public:
  explicit Owned(uint64_t handle) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() {
    if (handle_ != 0) {
      [[maybe_unused]] const skr_status status = Release(handle_);
    }
  }
  uint64_t get() const { return handle_; }

 private:
  uint64_t handle_;
};

using Array = Owned<skr_array_release>;
using Stream = Owned<skr_stream_release>;

enum class Side { Host, Device, Either };

/// The allocation that holds the `bytes` bytes at `pointer`, or nothing for ordinary host memory.
/// Refuses a range that isn't wholly on `side`, calling it by its `role`.
std::optional<skr_memory_info> locate(const char* role, const void* pointer, int64_t bytes,
                                      Side side);

/// The stream on which Skerry runs this thread's work for `device`. A program that also uses Skerry
/// directly may have made a stream current.
Stream working_stream(skr_device device);

/// Orders `stream` after earlier calls' work on the allocation.
void hand_over(const skr_memory_info& allocation, const Stream& stream);

/// An array over the row-major device doubles at `pointer`, which are checked to exist. The extents
/// are positive and their product fits in 63 bits.
Array wrap_doubles(const char* role, const double* pointer, std::initializer_list<int64_t> shape);

}  // namespace skr::vector
