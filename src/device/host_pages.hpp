#pragma once

#include <cstddef>

namespace skr {

/// Ordinary memory for a region, aligned to region_granule; null if the system refuses.
std::byte* map_host_pages(size_t bytes);
void unmap_host_pages(std::byte* base, size_t bytes);

}  // namespace skr
