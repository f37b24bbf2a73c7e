#pragma once

#include "device/device.hpp"

namespace skr {

/// The calling thread's current stream, or null.
const StreamLease* current_stream();
/// An empty lease clears it.
void set_current_stream(StreamLease stream);

/// Makes a stream current until the end of the scope.
class CurrentStreamScope {
 public:
  explicit CurrentStreamScope(StreamLease stream)
      : old_(current_stream() != nullptr ? *current_stream() : StreamLease()) {
    set_current_stream(std::move(stream));
  }
  CurrentStreamScope(const CurrentStreamScope&) = delete;
  CurrentStreamScope& operator=(const CurrentStreamScope&) = delete;
  ~CurrentStreamScope() { set_current_stream(std::move(old_)); }

 private:
  StreamLease old_;
};

/// Where the calling thread's array work on `device` goes.
inline Stream& current_stream_on(Device& device) {
  const StreamLease* current = current_stream();
  return current != nullptr && &(*current)->device() == &device ? **current
                                                                : device.default_stream();
}

}  // namespace skr
