#include "memory/pool.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "base/resources.hpp"
#include "device/drain.hpp"
#include "memory/foreign_memory.hpp"

namespace skr {
namespace {

/// How much freed memory may wait for other streams before an allocation waits too. Growing instead
/// keeps a producer stream from running in step with its consumer.
size_t parking_allowance(size_t bytes) { return std::max(64 * MiB, bytes * 2); }

/// Shared regions grow with their arena, which keeps both their number and their waste small.
size_t preferred_region_size(size_t bytes, size_t arena_reserved) {
  if (bytes > largest_small && bytes <= largest_large) {
    bytes =
        std::max(bytes, std::clamp(std::max(arena_reserved / 16, bytes * 4), 2 * MiB, 64 * MiB));
  }
  return round_up(bytes, region_granule);
}

template <class Read>
auto read_locked(Arena& arena, const Read& read) {
  const std::scoped_lock lock(arena);
  return std::invoke(read, arena);
}

}  // namespace

Pool::Pool(Device& device, MemoryKind kind, size_t slot, Ledger& ledger, Policy policy)
    : device_(device),
      kind_(kind),
      slot_(slot),
      shared_with_host_(kind != MemoryKind::Device && !device.is_host()),
      ledger_(ledger),
      policy_(std::move(policy)) {}

Pool::~Pool() {
  for (const auto& arena : arenas_) {
    if (arena->home()) {
      arena->home()->pool_slot(slot_) = nullptr;
    }
    for (Region* region : arena->regions()) {
      region->arena = nullptr;
      region->slabs_in_use = 0;
      unmap_region(*region);
    }
  }
}

std::byte* Pool::allocate(size_t bytes, Stream& stream, Owner owner) {
  if (std::byte* base = try_allocate(bytes, stream, owner)) {
    return base;
  }
  device_.require_usable();
  if (std::byte* base = allocate_at_ease(bytes, stream, owner)) {
    return base;
  }
  if (std::byte* base = allocate_under_pressure(bytes, stream, owner)) {
    return base;
  }
  if (policy_.relieve_pressure) {
    policy_.relieve_pressure(bytes);
    if (std::byte* base = allocate_under_pressure(bytes, stream, owner)) {
      return base;
    }
  }
  report_exhaustion(bytes);
}

std::byte* Pool::allocate_at_ease(size_t bytes, Stream& stream, Owner owner) {
  Arena& arena = arena_for(stream);
  unpark(arena, Patience::Poll, nullptr);
  if (std::byte* base = allocate_in(arena, bytes, stream, owner)) {
    return base;
  }
  if (read_locked(arena, &Arena::parked_bytes) >= parking_allowance(bytes)) {
    unpark(arena, shared_with_host_ ? Patience::Block : Patience::Order, &stream);
    if (std::byte* base = allocate_in(arena, bytes, stream, owner)) {
      return base;
    }
  }
  Region* region = take_idle_region(bytes, arena);
  if (region == nullptr) {
    // Regions that a program has outgrown would pile up for ever where memory is overcommitted.
    const auto [reserved, live] = read_locked(arena, [](Arena& locked) {
      return std::pair(locked.reserved(), static_cast<size_t>(locked.account().live()));
    });
    if (reserved - live > std::max(256 * MiB, live + bytes)) {
      unmap_unused_regions(arena);
    }
    region = map_region(preferred_region_size(bytes, reserved), tier_of(bytes));
  }
  return region != nullptr ? allocate_in(*region, bytes, stream, owner) : nullptr;
}

std::byte* Pool::allocate_under_pressure(size_t bytes, Stream& stream, Owner owner) {
  Arena& own = arena_for(stream);
  unpark(own, shared_with_host_ ? Patience::Block : Patience::Order, &stream);
  if (std::byte* base = allocate_in(own, bytes, stream, owner)) {
    return base;
  }
  for (const Patience patience : {Patience::Poll, Patience::Block}) {
    for (Arena* arena : arenas()) {
      unpark(*arena, patience, nullptr);
      if (std::byte* base = allocate_in(*arena, bytes, stream, owner)) {
        return base;
      }
    }
  }
  trim();
  if (Region* region = map_region(round_up(bytes, region_granule), tier_of(bytes))) {
    return allocate_in(*region, bytes, stream, owner);
  }
  for (Arena* arena : arenas()) {
    if (std::byte* base = allocate_in(*arena, bytes, stream, owner, true)) {
      return base;
    }
  }
  return nullptr;
}

std::byte* Pool::allocate_in(Arena& arena, size_t bytes, Stream& stream, Owner owner,
                             bool out_of_tier) {
  std::unique_lock lock(arena);
  std::byte* base =
      out_of_tier ? arena.allocate_out_of_tier(bytes, owner) : arena.allocate(bytes, owner, true);
  if (base == nullptr || arena.home().get() == &stream) {
    return base;
  }
  // The block becomes a guest's only once the guest is behind the work that last used it.
  Region& region = *RegionMap::find(base);
  const StreamUse last = arena.last_use();
  lock.unlock();
  try {
    stream.wait_for(*last.stream, last.mark);
    lock.lock();
    arena.associate(region, base, stream.shared_from_this());
  } catch (...) {
    if (!lock) {
      lock.lock();
    }
    arena.recycle(region, base);
    arena.account().subtract(bytes);
    throw;
  }
  return base;
}

std::byte* Pool::allocate_in(Region& fresh, size_t bytes, Stream& stream, Owner owner) {
  try {
    for (;;) {
      Arena& arena = arena_for(stream);
      const std::scoped_lock lock(arena);
      if (arena.home().get() == &stream) {  // or it was just taken for being empty
        arena.add_region(fresh);
        return arena.allocate(bytes, owner, true);
      }
    }
  } catch (...) {
    if (fresh.arena == nullptr) {
      unmap_region(fresh);
    }
    throw;
  }
}

std::vector<Arena*> Pool::arenas() {
  const std::scoped_lock lock(mutex_);
  std::vector<Arena*> all(arenas_.size());
  std::ranges::transform(arenas_, all.begin(), [](const auto& arena) { return arena.get(); });
  return all;
}

Arena& Pool::arena_for(Stream& stream) {
  std::atomic<void*>& slot = stream.pool_slot(slot_);
  if (void* known = slot.load()) {
    return *static_cast<Arena*>(known);
  }
  if (Arena* adopted = adopt_arena(stream)) {
    return *adopted;
  }
  const std::scoped_lock lock(mutex_);
  if (slot.load() == nullptr) {
    Arena& arena =
        *arenas_.emplace_back(std::make_unique<Arena>(*this, ledger_, shared_with_host_));
    arena.move_home(stream.shared_from_this());
    slot = &arena;
  }
  return *static_cast<Arena*>(slot.load());
}

/// Takes over an arena that has no memory, or whose stream has retired and finished, so that a
/// program that goes through many streams doesn't leave a region behind for each.
Arena* Pool::adopt_arena(Stream& stream) {
  for (Arena* arena : arenas()) {
    std::unique_lock lock(*arena);
    const StreamUse last = arena->last_use();
    const uint64_t activity = arena->activity();
    const bool empty = arena->reserved() == 0;
    lock.unlock();
    if (!empty && !(last.stream->retired() && last.stream->finished(last.mark))) {
      continue;
    }
    const std::scoped_lock pool_lock(mutex_);
    lock.lock();
    if (void* known = stream.pool_slot(slot_).load()) {
      return static_cast<Arena*>(known);
    }
    if (arena->home() == last.stream && arena->activity() == activity) {
      arena->move_home(stream.shared_from_this());
      last.stream->pool_slot(slot_) = nullptr;
      stream.pool_slot(slot_) = arena;
      return arena;
    }
  }
  return nullptr;
}

void Pool::unpark(Arena& arena, Patience patience, Stream* home) {
  std::vector<Arena::Parked> blocks = read_locked(arena, &Arena::take_parked);
  std::vector<StreamUse> unfinished;  // so that a busy stream is polled once, not once a block
  const auto settled = [&](const StreamUse& use) {
    if (patience == Patience::Block) {
      use.stream->finish(use.mark);
    } else if (patience == Patience::Order) {
      home->wait_for(*use.stream, use.mark);
    } else if (std::ranges::any_of(unfinished, [&](const StreamUse& busy) {
                 return busy.stream == use.stream && busy.mark <= use.mark;
               })) {
      return false;
    } else if (!use.stream->finished(use.mark)) {
      unfinished.push_back(use);
      return false;
    }
    return true;
  };
  std::exception_ptr failure;
  for (Arena::Parked& block : blocks) {
    bool ready = false;
    try {
      ready = !failure && std::ranges::all_of(block.uses, settled);
    } catch (...) {
      failure = std::current_exception();
    }
    Region& region = *block.region;
    const std::byte* base = block.base;
    try {
      const std::scoped_lock lock(arena);
      if (ready && (patience != Patience::Order || arena.home().get() == home)) {
        arena.recycle(region, base);
      } else {
        arena.park(std::move(block));
      }
    } catch (const std::bad_alloc&) {
      if (drain(device_)) {
        const std::scoped_lock lock(arena);
        arena.recycle(region, base);
      }
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

/// Takes an unused region whose work has finished from another arena. A busy stream keeps all but
/// its huge ones, or streams would pass the same few regions around instead of growing the pool.
Region* Pool::take_idle_region(size_t bytes, const Arena& taker) {
  for (Arena* arena : arenas()) {
    if (arena == &taker) {
      continue;
    }
    std::unique_lock lock(*arena);
    const bool resting =
        std::exchange(arena->activity_at_last_visit, arena->activity()) == arena->activity();
    if (!resting && !arena->home()->retired() && tier_of(bytes) != Tier::Huge) {
      continue;
    }
    lock.unlock();
    unpark(*arena, Patience::Poll, nullptr);
    lock.lock();
    if (arena->find_unused_region(bytes) == nullptr) {
      continue;
    }
    const StreamUse last = arena->last_use();
    const uint64_t activity = arena->activity();
    lock.unlock();
    if (!last.stream->finished(last.mark)) {
      continue;
    }
    lock.lock();
    Region* region = arena->find_unused_region(bytes);
    if (region != nullptr && arena->activity() == activity) {
      arena->remove_region(*region);
      return region;
    }
  }
  return nullptr;
}

Region* Pool::map_region(size_t bytes, Tier tier) {
  const size_t limit = policy_.limit();
  size_t reserved = reserved_.load();
  do {
    if (bytes > limit || reserved > limit - bytes) {
      return nullptr;
    }
  } while (!reserved_.compare_exchange_weak(reserved, reserved + bytes));

  std::byte* base = nullptr;
  try {
    base = device_.map_region(kind_, bytes);
    if (base != nullptr) {
      foreign_memory().forget_range(base, bytes);
      return &RegionMap::add(base, bytes, tier);
    }
  } catch (...) {
    if (base != nullptr) {
      device_.unmap_region(kind_, base, bytes);
    }
    reserved_ -= bytes;
    throw;
  }
  reserved_ -= bytes;
  return nullptr;
}

void Pool::unmap_region(Region& region) noexcept {
  std::byte* base = region.base;
  const size_t bytes = region.bytes;
  RegionMap::remove(region);
  device_.unmap_region(kind_, base, bytes);
  reserved_ -= bytes;
}

void Pool::unmap_unused_regions(Arena& arena) {
  std::unique_lock lock(arena);
  const std::vector<Region*> regions = arena.unused_regions();
  if (regions.empty()) {
    return;
  }
  const StreamUse last = arena.last_use();
  for (Region* region : regions) {
    arena.remove_region(*region);
  }
  lock.unlock();
  try {
    last.stream->finish(last.mark);
  } catch (...) {
    lock.lock();
    for (Region* region : regions) {
      arena.add_region(*region);
    }
    throw;
  }
  for (Region* region : regions) {
    unmap_region(*region);
  }
}

void Pool::trim() {
  for (Arena* arena : arenas()) {
    unpark(*arena, Patience::Block, nullptr);
    unmap_unused_regions(*arena);
  }
}

Pool::Usage Pool::usage() {
  Usage usage{.reserved = static_cast<int64_t>(reserved_.load())};
  for (Arena* arena : arenas()) {
    const std::scoped_lock lock(*arena);
    arena->account().settle();
    usage.live += arena->account().live();
  }
  return usage;
}

void Pool::report_exhaustion(size_t bytes) {
  const Usage now = usage();
  const size_t limit = policy_.limit();
  const bool limited = limit < static_cast<size_t>(std::numeric_limits<int64_t>::max());
  const MemoryKind kind = device_.is_host() ? MemoryKind::Host : kind_;
  const std::optional<int64_t> group =
      kind == MemoryKind::Host ? group_memory_limit() : std::nullopt;
  fail(SKR_ERROR_OUT_OF_MEMORY,
       "out of {} memory on {}: asked for {} bytes, with {} bytes in use and {} reserved{}{}",
       name_of(kind), device_.name(), bytes, now.live, now.reserved,
       limited ? fmt::format(", under a memory limit of {}", limit) : "",
       group ? fmt::format(", in a control group limited to {}", *group) : "");
}

void Pool::lock() {
  mutex_.lock();
  for (const auto& arena : arenas_) {
    arena->lock();
  }
}

void Pool::unlock() {
  for (const auto& arena : arenas_) {
    arena->unlock();
  }
  mutex_.unlock();
}

}  // namespace skr
