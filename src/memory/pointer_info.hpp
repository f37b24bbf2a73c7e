#pragma once

#include <memory>

#include "device/device.hpp"

namespace skr {

/// What the registry knows of an allocation. Its device is its stream's.
struct PointerInfo {
  std::byte* base = nullptr;
  size_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;
  std::shared_ptr<Stream> stream;
};

}  // namespace skr
