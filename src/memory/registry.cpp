#include "memory/registry.hpp"

#include "base/error.hpp"
#include "device/drain.hpp"
#include "memory/foreign_memory.hpp"
#include "memory/pool.hpp"

namespace skr::registry {
namespace {

void require_owner(const Allocation& allocation, Owner owner) {
  if (allocation.owner != owner) {
    fail(SKR_ERROR_ARGUMENT, "the memory at {} belongs to an array, which looks after it",
         static_cast<void*>(allocation.base));
  }
}

[[noreturn]] void refuse_free(const void* pointer, const std::optional<Allocation>& around) {
  if (around) {
    fail(SKR_ERROR_UNKNOWN_POINTER, "can't free {}: it is {} bytes into the allocation at {}",
         pointer, address_of(pointer) - address_of(around->base), static_cast<void*>(around->base));
  }
  fail(SKR_ERROR_UNKNOWN_POINTER,
       "can't free {}: it isn't a live allocation (it was freed already, or isn't Skerry's)",
       pointer);
}

/// A lost device's addresses may have been given out again by someone else.
bool is_current(const LockedRegion& locked) {
  return locked && !locked.arena().pool().device().lost();
}

}  // namespace

std::optional<PointerInfo> find(const void* pointer) {
  if (const LockedRegion locked(pointer); locked) {
    const Arena& arena = locked.arena();
    if (const auto found = Arena::find(locked.region(), pointer); found && is_current(locked)) {
      return PointerInfo{found->base, found->bytes, arena.pool().kind(), arena.stream_of(*found)};
    }
  }
  return foreign_memory().find(pointer);
}

bool is_pooled(const void* pointer) { return is_current(LockedRegion(pointer)); }

void free(const void* base, Owner owner) {
  if (const LockedRegion locked(base);
      locked && locked.arena().try_free(locked.region(), base, owner)) [[likely]] {
    return;
  }
  free_after(base, owner, {});
}

[[gnu::noinline]] void free_after(const void* base, Owner owner, std::vector<StreamUse> others) {
  const LockedRegion locked(base);
  if (!locked) [[unlikely]] {
    refuse_free(base, std::nullopt);
  }
  if (!is_current(locked)) [[unlikely]] {
    locked.arena().pool().device().require_usable();
  }
  const std::optional<Allocation> found = Arena::find(locked.region(), base);
  if (!found || found->base != base) [[unlikely]] {
    refuse_free(base, found);
  }
  require_owner(*found, owner);
  locked.arena().free(locked.region(), *found, std::move(others));
}

void free_when_idle(Device& device, const void* base) noexcept {
  if (device.lost() || !drain(device)) {
    return;
  }
  const LockedRegion locked(base);
  if (const auto found = locked ? Arena::find(locked.region(), base) : std::nullopt) {
    locked.arena().recycle(locked.region(), found->base);
    locked.arena().account().subtract(found->bytes);
  }
}

void set_stream(const void* pointer, Stream& stream, Owner owner) {
  const auto live_allocation = [&](const LockedRegion& locked) {
    const auto found = locked ? Arena::find(locked.region(), pointer) : std::nullopt;
    if (!found) {
      fail(SKR_ERROR_UNKNOWN_POINTER, "can't set the stream of {}: that memory has been freed",
           pointer);
    }
    require_owner(*found, owner);
    return *found;
  };
  const bool pooled = is_pooled(pointer);
  if (pooled) {
    live_allocation(LockedRegion(pointer));
  }
  if (const std::optional<PointerInfo> old = find(pointer)) {
    if (&old->stream->device() != &stream.device()) {
      fail(SKR_ERROR_ARGUMENT, "the memory at {} is of {}, but the stream is on {}", pointer,
           old->stream->device().name(), stream.device().name());
    }
    stream.wait_for(*old->stream, old->stream->mark());
  }
  if (pooled) {
    const LockedRegion locked(pointer);
    const Allocation allocation = live_allocation(locked);
    locked.arena().associate(locked.region(), allocation.base, stream.shared_from_this());
  } else {
    foreign_memory().set_stream(pointer, stream.shared_from_this());
  }
}

void add_foreign(const PointerInfo& entry) {
  if (is_pooled(entry.base) || (entry.bytes > 0 && is_pooled(entry.base + entry.bytes - 1))) {
    fail(SKR_ERROR_ARGUMENT, "can't register {}: that memory is Skerry's own",
         static_cast<void*>(entry.base));
  }
  foreign_memory().add(entry);
}

void remove_foreign(const void* base) {
  if (!foreign_memory().remove(base)) {
    fail(SKR_ERROR_UNKNOWN_POINTER, "can't unregister {}: it isn't registered", base);
  }
}

}  // namespace skr::registry
