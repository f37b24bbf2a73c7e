#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <unordered_map>
#include <vector>

#include "device/device.hpp"

namespace skr {

class Arena;
struct Block;
struct Slab;

constexpr size_t allocation_alignment = 256;

/// Sizes that share regions. Keeping them apart stops a small, long-lived allocation from pinning a
/// far larger region.
enum class Tier : uint8_t { Small, Medium, Large, Huge };
constexpr size_t largest_small = 4 * KiB;
constexpr size_t largest_medium = 1 * MiB;
constexpr size_t largest_large = 32 * MiB;

constexpr Tier tier_of(size_t bytes) {
  if (bytes <= largest_small) {
    return Tier::Small;
  }
  if (bytes <= largest_medium) {
    return Tier::Medium;
  }
  return bytes <= largest_large ? Tier::Large : Tier::Huge;
}

/// Who may free an allocation.
enum class Owner : uint8_t { User, Array };

/// What the tiers know of a live allocation.
struct Allocation {
  std::byte* base = nullptr;
  size_t bytes = 0;
  Owner owner = Owner::User;
  /// Its associated stream, or null where that is the arena's own.
  const std::shared_ptr<Stream>* guest = nullptr;
};

/// One piece of memory mapped from a device. All bookkeeping is here on the host.
///
/// Region objects are recycled but never deleted, so a thread may read `arena` from one that it
/// found without a lock. The other fields belong to that arena's lock.
struct Region {
  Region();
  ~Region();

  std::atomic<Arena*> arena = nullptr;
  std::byte* base = nullptr;
  size_t bytes = 0;
  Tier tier = Tier::Small;

  // The small tier's.
  std::unique_ptr<Slab[]> slabs;
  size_t slabs_in_use = 0;

  // The other tiers'. Blocks are larger than a page, so at most one starts in each.
  int page_shift = 0;
  Block* first = nullptr;
  std::vector<Block*> live_starts;
  std::vector<uint64_t> live_start_bits;
  std::unordered_map<const std::byte*, std::shared_ptr<Stream>> guests;

  bool contains(const void* pointer) const {
    return address_of(pointer) - address_of(base) < bytes;
  }
};

/// Finds the region around any address in constant time, without a lock.
class RegionMap {
 public:
  /// The region may have been removed since: check it again under its arena's lock.
  static Region* find(const void* pointer) {
    const uintptr_t granule = address_of(pointer) / region_granule;
    if (granule >= root_size * leaf_size) {
      return nullptr;
    }
    const Leaf* leaf = root_[granule / leaf_size].load(std::memory_order_acquire);
    return leaf == nullptr ? nullptr : (*leaf)[granule % leaf_size].load(std::memory_order_acquire);
  }

  /// Enters a new region, in no arena yet. It replaces any of a lost device's at its addresses.
  static Region& add(std::byte* base, size_t bytes, Tier tier);
  static void remove(Region& region) noexcept;

 private:
  static constexpr size_t leaf_size = size_t{1} << 14;
  static constexpr size_t root_size = size_t{1} << 13;  // together, 48 bits of address
  using Leaf = std::array<std::atomic<Region*>, leaf_size>;

  static inline std::array<std::atomic<Leaf*>, root_size> root_{};
};

}  // namespace skr
