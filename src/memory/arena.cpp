#include "memory/arena.hpp"

#include <algorithm>
#include <utility>

namespace skr {
namespace {

bool unused(const Region& region) {
  return region.tier == Tier::Small ? Slabs::unused(region) : Heap::unused(region);
}

}  // namespace

void Arena::move_home(std::shared_ptr<Stream> home) {
  for (Region* region : regions_) {
    (region->tier == Tier::Small ? Slabs::set_guests : Heap::set_guests)(*region, home_);
  }
  home_ = std::move(home);
  last_use_ = 0;
}

std::byte* Arena::allocate(size_t bytes, Owner owner, bool thorough) {
  const Tier tier = tier_of(bytes);
  std::byte* base = tier == Tier::Small ? slabs_.allocate(bytes, owner)
                                        : heap(tier).allocate(bytes, owner, thorough);
  if (base != nullptr) {
    account_.add(bytes);
    ++activity_;
  }
  return base;
}

std::byte* Arena::allocate_out_of_tier(size_t bytes, Owner owner) {
  for (const Tier tier : {Tier::Medium, Tier::Large}) {
    if (std::byte* base = heap(tier).allocate(bytes, owner, true)) {
      account_.add(bytes);
      ++activity_;
      return base;
    }
  }
  return nullptr;
}

std::optional<Allocation> Arena::find(const Region& region, const void* pointer) {
  const std::optional<Allocation> found =
      region.tier == Tier::Small ? Slabs::find(region, pointer) : Heap::find(region, pointer);
  if (found && address_of(pointer) - address_of(found->base) >= found->bytes) {
    return std::nullopt;
  }
  return found;
}

void Arena::associate(Region& region, const std::byte* base,
                      const std::shared_ptr<Stream>& stream) {
  (region.tier == Tier::Small ? Slabs::set_guest : Heap::set_guest)(
      region, base, stream == home_ ? nullptr : stream);
}

bool Arena::try_free(Region& region, const void* base, Owner owner) {
  if (parks_everything_ || home_->device().lost()) [[unlikely]] {
    return false;
  }
  const size_t bytes = region.tier == Tier::Small
                           ? slabs_.try_recycle(region, base, owner)
                           : heap(region.tier).try_recycle(region, base, owner);
  last_use_ = home_->mark();
  ++activity_;
  account_.subtract(bytes);
  return bytes != 0;
}

void Arena::free(Region& region, const Allocation& allocation, std::vector<StreamUse> others) {
  if (allocation.guest != nullptr || parks_everything_) [[unlikely]] {
    others.push_back(stream_of(allocation)->use());
  }
  if (others.empty() || home_->synchronous()) [[likely]] {
    recycle(region, allocation.base);
  } else {
    // The home stream's use is named too, in case the arena has another home by then.
    if (allocation.guest == nullptr && !parks_everything_) {
      others.push_back(home_->use());
    }
    parked_.reserve(std::bit_ceil(parked_.size() + 1));  // so that a failure changes nothing
    (region.tier == Tier::Small ? Slabs::retire : Heap::retire)(region, allocation.base);
    park({&region, allocation.base, allocation.bytes, std::move(others)});
  }
  account_.subtract(allocation.bytes);
}

std::vector<Arena::Parked> Arena::take_parked() {
  parked_bytes_ = 0;
  return std::exchange(parked_, {});
}

void Arena::park(Parked block) { parked_bytes_ += parked_.emplace_back(std::move(block)).bytes; }

void Arena::recycle(Region& region, const std::byte* base) {
  if (region.tier == Tier::Small) {
    slabs_.recycle(region, base);
  } else {
    heap(region.tier).recycle(region, base);
  }
  last_use_ = home_->mark();
  ++activity_;
}

void Arena::add_region(Region& region) {
  regions_.reserve(std::bit_ceil(regions_.size() + 1));
  if (region.tier == Tier::Small) {
    slabs_.add_region(region);
  } else {
    heap(region.tier).add_region(region);
  }
  regions_.push_back(&region);
  reserved_ += region.bytes;
  region.arena.store(this, std::memory_order_release);
}

Region* Arena::find_unused_region(size_t bytes) {
  slabs_.close_empty_slabs();
  Region* best = nullptr;
  for (Region* region : regions_) {
    if (region->tier == tier_of(bytes) && region->bytes >= bytes && unused(*region) &&
        (best == nullptr || region->bytes < best->bytes)) {
      best = region;
    }
  }
  return best;
}

std::vector<Region*> Arena::unused_regions() {
  slabs_.close_empty_slabs();
  std::vector<Region*> found;
  std::ranges::copy_if(regions_, std::back_inserter(found),
                       [](const Region* region) { return unused(*region); });
  return found;
}

void Arena::remove_region(Region& region) {
  if (region.tier == Tier::Small) {
    slabs_.remove_region(region);
  } else {
    heap(region.tier).remove_region(region);
  }
  std::erase(regions_, &region);
  reserved_ -= region.bytes;
  region.arena.store(nullptr, std::memory_order_release);
}

}  // namespace skr
