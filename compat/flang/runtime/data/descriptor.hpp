// Reading flang's descriptors, including the parts that the standard's don't have.
#pragma once

#include <flang/ISO_Fortran_binding.h>

#include <span>

namespace skr::cuf {

/// The slots of flang's allocator registry. Each descriptor names one.
enum class Slot { Host = 0, Pinned = 1, Device = 2, Managed = 3, Unified = 4 };

/// Throws if another version of flang laid the descriptor out.
void require_known_layout(const CFI_cdesc_t& descriptor);

inline std::span<CFI_dim_t> dimensions(CFI_cdesc_t& descriptor) {
  return {static_cast<CFI_dim_t*>(&descriptor.dim), descriptor.rank};
}
inline std::span<const CFI_dim_t> dimensions(const CFI_cdesc_t& descriptor) {
  return {static_cast<const CFI_dim_t*>(&descriptor.dim), descriptor.rank};
}

inline Slot slot_of(const CFI_cdesc_t& descriptor) { return Slot{(descriptor.extra >> 1) & 7}; }
inline void set_slot(CFI_cdesc_t& descriptor, Slot slot) {
  descriptor.extra =
      static_cast<unsigned char>((descriptor.extra & ~14) | static_cast<int>(slot) << 1);
}

/// The size of the descriptor itself.
size_t descriptor_bytes(const CFI_cdesc_t& descriptor);

/// Whether it is one c_ptr or c_devptr.
bool is_c_address(const CFI_cdesc_t& descriptor);

/// Whether the elements have default values, or components that start out unallocated.
bool needs_initialization(const CFI_cdesc_t& descriptor);

/// Whether the elements have allocatable components or final procedures.
bool needs_destruction(const CFI_cdesc_t& descriptor);

}  // namespace skr::cuf
