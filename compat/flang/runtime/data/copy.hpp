// Moving elements between sections, wherever they are.
#pragma once

#include <memory>

#include "data/memory.hpp"
#include "data/section.hpp"

namespace skr::cuf {

/// Contiguous room for a section's elements, on the host or on a device.
class Staging {
 public:
  Staging(const Section& like, skr_device device);

  const Section& section() const { return section_; }

 private:
  std::unique_ptr<std::byte[]> host_;
  Scratch device_;
  Section section_;
};

/// Copies a scalar, or an array of the target's shape, with elements of the target's size. The two
/// may overlap. It starts after all the work on the device, and has finished when it returns.
///
/// The number of calls to the device doesn't depend on the size or the strides.
void copy(const Section& target, const Section& source);

/// The same for contiguous memory.
void copy(void* target, const void* source, int64_t bytes);

}  // namespace skr::cuf
