#include "data/section.hpp"

#include <algorithm>
#include <utility>

#include "data/descriptor.hpp"
#include "failure.hpp"
#include "skerry/array.h"
#include "skerry/memory.h"

namespace skr::cuf {
namespace {

std::pair<uintptr_t, uintptr_t> range_of(const Section& section) {
  auto low = reinterpret_cast<uintptr_t>(section.first);
  uintptr_t high = low + section.element_bytes;
  for (int axis = 0; axis < section.rank; ++axis) {
    const int64_t reach = (section.extents[axis] - 1) * section.strides[axis];
    (reach < 0 ? low : high) += reach;
  }
  return {low, high};
}

}  // namespace

skr_device owner_of(void* address, bool claimed) {
  skr_memory_info info{};
  info.size = sizeof info;
  if (skr_memory_describe(address, &info) == SKR_OK && info.bytes > 0) {
    return info.kind == SKR_MEMORY_DEVICE ? info.device : SKR_DEVICE_DEFAULT;
  }
  skr_device device = SKR_DEVICE_CPU;
  if (claimed) {
    check(skr_device_find("default", &device));
  }
  // It is another allocator's device memory, or a module variable that wasn't registered and so
  // stays on the host. A GPU can wrap only the first.
  skr_array probe = 0;
  if (device == SKR_DEVICE_CPU ||
      skr_array_wrap(SKR_U8, 0, nullptr, nullptr, address, device, &probe) != SKR_OK) {
    return SKR_DEVICE_DEFAULT;
  }
  check(skr_array_release(probe));
  return device;
}

Section Section::of(const CFI_cdesc_t& descriptor, bool claimed) {
  Section section;
  section.first = static_cast<std::byte*>(descriptor.base_addr);
  section.element_bytes = static_cast<int64_t>(descriptor.elem_len);
  for (const CFI_dim_t& dimension : dimensions(descriptor)) {
    section.extents[section.rank] = std::max<int64_t>(dimension.extent, 0);
    section.strides[section.rank++] = dimension.sm;
  }
  if (section.bytes() > 0) {
    section.device = owner_of(section.first, claimed);
  }
  return section;
}

int64_t Section::count() const {
  int64_t product = 1;
  for (int axis = 0; axis < rank; ++axis) {
    product *= extents[axis];
  }
  return product;
}

bool Section::is_contiguous() const {
  const Section packed = packed_at(first);
  for (int axis = 0; axis < rank; ++axis) {
    if (extents[axis] > 1 && strides[axis] != packed.strides[axis]) {
      return false;
    }
  }
  return true;
}

bool Section::overlaps(const Section& other) const {
  const auto [low, high] = range_of(*this);
  const auto [other_low, other_high] = range_of(other);
  return low < other_high && other_low < high;
}

Section Section::packed_at(void* base, skr_device owner) const {
  Section packed = *this;
  packed.first = static_cast<std::byte*>(base);
  packed.device = owner;
  int64_t stride = element_bytes;
  for (int axis = 0; axis < rank; ++axis) {
    packed.strides[axis] = stride;
    stride *= extents[axis];
  }
  return packed;
}

Section Section::spread_over(const Section& other) const {
  Section spread = *this;
  if (rank == 0) {
    spread.rank = other.rank;
    spread.extents = other.extents;
    spread.strides = {};
  }
  return spread;
}

}  // namespace skr::cuf
