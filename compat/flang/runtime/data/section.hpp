// Where the elements of a Fortran array or section lie.
#pragma once

#include <flang/ISO_Fortran_binding.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "skerry/device.h"

namespace skr::cuf {

/// The device whose memory this is, or SKR_DEVICE_DEFAULT if the host may touch it. `claimed` is
/// whether the program says that it is a device's, and matters only if Skerry doesn't know it.
skr_device owner_of(void* address, bool claimed);

struct Section {
  std::byte* first = nullptr;
  int64_t element_bytes = 0;
  int rank = 0;
  std::array<int64_t, CFI_MAX_RANK> extents{};
  std::array<int64_t, CFI_MAX_RANK> strides{};  ///< in bytes
  skr_device device = SKR_DEVICE_DEFAULT;       ///< as owner_of gives it

  static Section of(const CFI_cdesc_t& descriptor, bool claimed);

  bool on_host() const { return device == SKR_DEVICE_DEFAULT; }
  int64_t count() const;
  int64_t bytes() const { return count() * element_bytes; }
  bool is_contiguous() const;

  /// Whether the ranges of addresses meet, even if no element is shared. Neither may be empty.
  bool overlaps(const Section& other) const;

  /// The same shape, contiguous at `base`.
  Section packed_at(void* base, skr_device owner = SKR_DEVICE_DEFAULT) const;

  /// A scalar repeated to the shape of `other`; an array as it is.
  Section spread_over(const Section& other) const;
};

}  // namespace skr::cuf
