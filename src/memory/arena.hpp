#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "base/spin_lock.hpp"
#include "memory/heap.hpp"
#include "memory/ledger.hpp"
#include "memory/slabs.hpp"

namespace skr {

class Pool;

/// The regions that one stream, the arena's home, allocates from.
///
/// The invariant behind all stream safety: **whatever is free in an arena may be used by the next
/// work on its home stream.** So a block used only there is free again at once, and merges with any
/// neighbour. A block that other streams used is *parked* until they have finished or the home
/// stream has been made to wait for them. Where the host can touch the memory, every freed block is
/// parked until its work has finished.
///
/// No method calls the driver. The caller holds the arena's lock for all but lock().
class alignas(64) Arena {
 public:
  struct Parked {
    Region* region;
    std::byte* base;
    size_t bytes;
    std::vector<StreamUse> uses;
  };

  Arena(Pool& pool, Ledger& ledger, bool parks_everything)
      : pool_(pool), parks_everything_(parks_everything), account_(ledger) {}

  void lock() { lock_.lock(); }
  void unlock() { lock_.unlock(); }

  Pool& pool() const { return pool_; }
  const std::shared_ptr<Stream>& home() const { return home_; }
  /// The home stream's work that may still touch free memory.
  StreamUse last_use() const { return {home_, parks_everything_ ? 0 : last_use_}; }
  /// Changes with every allocation and every free.
  uint64_t activity() const { return activity_; }
  Ledger::Account& account() { return account_; }
  size_t reserved() const { return reserved_; }
  size_t parked_bytes() const { return parked_bytes_; }

  /// The old home must have finished its last use. Its live allocations stay associated with it.
  void move_home(std::shared_ptr<Stream> home);

  /// Null if nothing fits.
  std::byte* allocate(size_t bytes, Owner owner, bool thorough);
  /// The same from a region of another tier, for when no more can be mapped.
  std::byte* allocate_out_of_tier(size_t bytes, Owner owner);
  /// The live allocation around `pointer`.
  static std::optional<Allocation> find(const Region& region, const void* pointer);
  const std::shared_ptr<Stream>& stream_of(const Allocation& allocation) const {
    return allocation.guest != nullptr ? *allocation.guest : home_;
  }
  void associate(Region& region, const std::byte* base, const std::shared_ptr<Stream>& stream);
  /// The fast path of free(), for a block that only the home stream used. False if it isn't one.
  bool try_free(Region& region, const void* base, Owner owner);
  /// `others` is any work that uses the allocation besides its associated stream's.
  void free(Region& region, const Allocation& allocation, std::vector<StreamUse> others);

  /// The caller hands each block back to recycle() or to park().
  std::vector<Parked> take_parked();
  void park(Parked block);
  void recycle(Region& region, const std::byte* base);

  /// No unfinished work but the home stream's may be using the region.
  void add_region(Region& region);
  /// The smallest unused region that could hold `bytes`, or null.
  Region* find_unused_region(size_t bytes);
  std::vector<Region*> unused_regions();
  const std::vector<Region*>& regions() const { return regions_; }
  void remove_region(Region& region);

  /// For the pool: activity() when another stream last came looking for a region.
  uint64_t activity_at_last_visit = 0;

 private:
  Heap& heap(Tier tier) { return heaps_[static_cast<size_t>(tier) - 1]; }

  SpinLock lock_;
  Pool& pool_;
  const bool parks_everything_;
  std::shared_ptr<Stream> home_;
  Mark last_use_ = 0;
  uint64_t activity_ = 0;
  Ledger::Account account_;
  Slabs slabs_;
  std::array<Heap, 3> heaps_;
  std::vector<Region*> regions_;
  size_t reserved_ = 0;
  std::vector<Parked> parked_;
  size_t parked_bytes_ = 0;
};

/// The region around an address, with its arena locked; false if the address is in no region.
class LockedRegion {
 public:
  explicit LockedRegion(const void* pointer) {
    while ((region_ = RegionMap::find(pointer)) != nullptr) {
      Arena* arena = region_->arena.load(std::memory_order_acquire);
      if (arena == nullptr) {
        return;  // between arenas, so nothing in it is live
      }
      lock_ = std::unique_lock(*arena);
      if (region_->arena.load(std::memory_order_acquire) == arena && region_->contains(pointer)) {
        return;
      }
      lock_ = {};
    }
  }

  explicit operator bool() const { return lock_.owns_lock(); }
  Region& region() const { return *region_; }
  Arena& arena() const { return *lock_.mutex(); }

 private:
  Region* region_ = nullptr;
  std::unique_lock<Arena> lock_;
};

}  // namespace skr
