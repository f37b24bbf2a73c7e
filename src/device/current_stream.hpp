#pragma once

#include "device/device.hpp"

namespace skr {

/// The calling thread's current stream, or null.
const StreamLease* current_stream();
/// An empty lease clears it.
void set_current_stream(StreamLease stream);

/// Where the calling thread's array work on `device` goes.
inline Stream& current_stream_on(Device& device) {
  const StreamLease* current = current_stream();
  return current != nullptr && &(*current)->device() == &device ? **current
                                                                : device.default_stream();
}

}  // namespace skr
