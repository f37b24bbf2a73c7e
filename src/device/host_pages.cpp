#include "device/host_pages.hpp"

#include <sys/mman.h>

#include "base/resources.hpp"
#include "device/device.hpp"

namespace skr {

std::byte* map_host_pages(size_t bytes) {
  if (!groups_have_room(static_cast<int64_t>(bytes))) {
    return nullptr;
  }
  void* mapped = mmap(nullptr, bytes + region_granule, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    return nullptr;
  }
  const size_t lead = round_up(address_of(mapped), region_granule) - address_of(mapped);
  std::byte* base = static_cast<std::byte*>(mapped) + lead;
  if (lead > 0) {
    munmap(mapped, lead);
  }
  munmap(base + bytes, region_granule - lead);
  madvise(base, bytes, MADV_HUGEPAGE);
  return base;
}

void unmap_host_pages(std::byte* base, size_t bytes) { munmap(base, bytes); }

}  // namespace skr
