#include "memory/region.hpp"

#include <deque>
#include <mutex>

#include "base/error.hpp"
#include "base/immortal.hpp"
#include "memory/slabs.hpp"

namespace skr {
namespace {

struct Regions {
  std::mutex mutex;
  std::deque<Region> all;
  std::vector<Region*> unused;
};

}  // namespace

Region::Region() = default;
Region::~Region() = default;

Region& RegionMap::add(std::byte* base, size_t bytes, Tier tier) {
  const uintptr_t first = address_of(base) / region_granule;
  const uintptr_t end = first + bytes / region_granule;
  if (end > root_size * leaf_size) {
    fail(SKR_ERROR_INTERNAL, "the address {} has more than 48 bits", static_cast<void*>(base));
  }
  auto& regions = immortal<Regions>();
  const std::scoped_lock lock(regions.mutex);
  for (uintptr_t leaf = first / leaf_size; leaf <= (end - 1) / leaf_size; ++leaf) {
    if (root_[leaf].load() == nullptr) {
      root_[leaf] = new Leaf();
    }
  }
  if (regions.unused.empty()) {
    regions.unused.reserve(regions.all.size() + 1);  // so that remove() never allocates
    regions.unused.push_back(&regions.all.emplace_back());
  }
  Region& region = *regions.unused.back();
  regions.unused.pop_back();
  region.base = base;
  region.bytes = bytes;
  region.tier = tier;
  for (uintptr_t granule = first; granule < end; ++granule) {
    (*root_[granule / leaf_size].load())[granule % leaf_size] = &region;
  }
  return region;
}

void RegionMap::remove(Region& region) noexcept {
  auto& regions = immortal<Regions>();
  const std::scoped_lock lock(regions.mutex);
  const uintptr_t first = address_of(region.base) / region_granule;
  for (uintptr_t granule = first; granule < first + region.bytes / region_granule; ++granule) {
    Region* expected = &region;
    (*root_[granule / leaf_size].load())[granule % leaf_size].compare_exchange_strong(expected,
                                                                                      nullptr);
  }
  region.slabs.reset();
  region.live_starts = std::vector<Block*>();
  region.live_start_bits = std::vector<uint64_t>();
  regions.unused.push_back(&region);
}

}  // namespace skr
