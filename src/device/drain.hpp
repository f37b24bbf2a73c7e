#pragma once

#include <exception>

#include "base/interrupt.hpp"
#include "device/device.hpp"

namespace skr {

/// Waits for all the device's work. It is the way out when work can't be recorded or ordered, for
/// lack of host memory or because the driver refuses. False if the device can't even wait.
inline bool drain(Device& device) noexcept {
  const Uninterrupted uninterrupted;
  try {
    device.synchronize();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace skr
