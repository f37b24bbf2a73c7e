#include "memory/slabs.hpp"

#include <bit>
#include <utility>

namespace skr {
namespace {

constexpr size_t slabs_per_region = region_granule / slab_bytes;

/// n / granules for n up to max_slots, without a division.
size_t divide(size_t n, size_t granules) {
  static constexpr auto reciprocals = [] {
    std::array<uint32_t, largest_small / allocation_alignment + 1> table{};
    for (uint32_t divisor = 1; divisor < table.size(); ++divisor) {
      table[divisor] = divide_up(1U << 16, divisor);
    }
    return table;
  }();
  return n * reciprocals[granules] >> 16;
}

size_t capacity(const Slab& slab) { return divide(max_slots, slab.granules); }

Slab& slab_at(const Region& region, const void* pointer) {
  return region.slabs[address_of(pointer) % region_granule / slab_bytes];
}

size_t slot_at(const Slab& slab, const void* pointer) {
  return divide(address_of(pointer) % slab_bytes / allocation_alignment, slab.granules);
}

bool is_live(const Slab& slab, size_t slot) {
  return (slab.vacant[slot / 64] >> (slot % 64) & 1) == 0 &&
         !(slab.has_exceptions && slab.exceptions->retired[slot]);
}

Slab::Exceptions& exceptions_of(Slab& slab) {
  if (!slab.has_exceptions) {
    slab.exceptions = std::make_unique<Slab::Exceptions>();
    slab.has_exceptions = true;
  }
  return *slab.exceptions;
}

}  // namespace

void Slabs::add_region(Region& region) {
  if (!region.slabs) {
    region.slabs = std::make_unique<Slab[]>(slabs_per_region);
  }
  for (size_t i = slabs_per_region; i-- > 0;) {
    region.slabs[i].base = region.base + i * slab_bytes;
    unused_.push(region.slabs[i]);
  }
}

void Slabs::remove_region(Region& region) {
  for (size_t i = 0; i < slabs_per_region; ++i) {
    unused_.remove(region.slabs[i]);
  }
}

[[gnu::noinline]] Slab* Slabs::open_slab(size_t granules, Owner owner) {
  if (unused_.head == nullptr) {
    close_empty_slabs();
  }
  Slab* slab = unused_.head;
  if (slab == nullptr) {
    return nullptr;
  }
  unused_.remove(*slab);
  ++RegionMap::find(slab->base)->slabs_in_use;
  slab->granules = static_cast<uint8_t>(granules);
  slab->owner = owner;
  size_t slots = capacity(*slab);
  for (uint64_t& word : slab->vacant) {
    word = slots >= 64 ? ~uint64_t{0} : (uint64_t{1} << slots) - 1;
    slots -= std::min<size_t>(slots, 64);
  }
  open_slabs(granules, owner).push(*slab);
  return slab;
}

std::byte* Slabs::allocate(size_t bytes, Owner owner) {
  const size_t granules = divide_up(bytes, allocation_alignment);
  IntrusiveList<Slab>& open = open_slabs(granules, owner);
  Slab* slab = open.head != nullptr ? open.head : open_slab(granules, owner);
  if (slab == nullptr) {
    return nullptr;
  }
  size_t word = 0;
  while (slab->vacant[word] == 0) {
    ++word;
  }
  const size_t slot = word * 64 + static_cast<size_t>(std::countr_zero(slab->vacant[word]));
  slab->vacant[word] &= slab->vacant[word] - 1;
  slab->slack[slot] = static_cast<uint8_t>(granules * allocation_alignment - bytes);
  if (++slab->used == capacity(*slab)) {
    open.remove(*slab);
  }
  return slab->base + slot * granules * allocation_alignment;
}

std::optional<Allocation> Slabs::find(const Region& region, const void* pointer) {
  const Slab& slab = slab_at(region, pointer);
  __builtin_prefetch(slab.slack.data());
  if (slab.granules == 0) {
    return std::nullopt;
  }
  const size_t slot = slot_at(slab, pointer);
  if (slot >= capacity(slab) || !is_live(slab, slot)) {
    return std::nullopt;
  }
  const size_t slot_bytes = slab.granules * allocation_alignment;
  Allocation found{slab.base + slot * slot_bytes, slot_bytes - slab.slack[slot], slab.owner};
  if (slab.has_exceptions && slab.exceptions->guests[slot]) {
    found.guest = &slab.exceptions->guests[slot];
  }
  return found;
}

void Slabs::set_guest(Region& region, const std::byte* base, std::shared_ptr<Stream> guest) {
  Slab& slab = slab_at(region, base);
  exceptions_of(slab).guests[slot_at(slab, base)] = std::move(guest);
}

void Slabs::set_guests(Region& region, const std::shared_ptr<Stream>& guest) {
  for (size_t i = 0; i < slabs_per_region; ++i) {
    Slab& slab = region.slabs[i];
    for (size_t slot = 0; slab.granules != 0 && slot < capacity(slab); ++slot) {
      if (is_live(slab, slot) && !exceptions_of(slab).guests[slot]) {
        slab.exceptions->guests[slot] = guest;
      }
    }
  }
}

void Slabs::retire(Region& region, const std::byte* base) {
  Slab& slab = slab_at(region, base);
  exceptions_of(slab).retired.set(slot_at(slab, base));
}

void Slabs::recycle(Region& region, const std::byte* base) {
  Slab& slab = slab_at(region, base);
  const size_t slot = slot_at(slab, base);
  if (slab.has_exceptions) [[unlikely]] {
    slab.exceptions->retired.reset(slot);
    slab.exceptions->guests[slot].reset();
  }
  vacate(slab, slot);
}

size_t Slabs::try_recycle(Region& region, const void* base, Owner owner) {
  const std::optional<Allocation> found = find(region, base);
  if (!found || found->base != base || found->owner != owner || found->guest != nullptr)
      [[unlikely]] {
    return 0;
  }
  Slab& slab = slab_at(region, base);
  vacate(slab, slot_at(slab, base));
  return found->bytes;
}

void Slabs::vacate(Slab& slab, size_t slot) {
  slab.vacant[slot / 64] |= uint64_t{1} << (slot % 64);
  if (slab.used-- == capacity(slab)) {
    open_slabs(slab.granules, slab.owner).push(slab);
  }
  Slab*& kept = kept_[static_cast<size_t>(slab.owner)][slab.granules - 1];
  Slab* const other = kept;
  kept = pick(slab.used == 0, &slab, kept);
  if (other != kept) [[unlikely]] {
    close_if_empty(other);
  }
}

[[gnu::noinline]] void Slabs::close_if_empty(Slab* slab) {
  if (slab == nullptr || slab->used != 0) {
    return;
  }
  IntrusiveList<Slab>::remove(*slab);
  slab->granules = 0;
  slab->has_exceptions = false;
  slab->exceptions.reset();
  unused_.push(*slab);
  --RegionMap::find(slab->base)->slabs_in_use;
}

void Slabs::close_empty_slabs() {
  for (auto& slabs : kept_) {
    for (Slab*& slab : slabs) {
      close_if_empty(std::exchange(slab, nullptr));
    }
  }
}

}  // namespace skr
