#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "memory/arena.hpp"

namespace skr {

/// One kind of memory on one device: an arena for each stream, and the moves between them.
/// Thread-safe. No lock is held during a driver call, a wait or the pressure hook.
/// Memory is freed, and looked up, through the registry.
class Pool {
 public:
  struct Usage {
    int64_t live = 0;
    int64_t reserved = 0;

    void operator+=(const Usage& other) {
      live += other.live;
      reserved += other.reserved;
    }
  };

  struct Policy {
    /// The most that the pool may reserve.
    std::function<size_t()> limit;
    /// Frees what it can before an allocation of this size fails. May be empty.
    std::function<void(size_t)> relieve_pressure;
  };

  /// `slot` is the Stream::pool_slot that no other pool of the device uses.
  Pool(Device& device, MemoryKind kind, size_t slot, Ledger& ledger, Policy policy);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  Device& device() const { return device_; }
  MemoryKind kind() const { return kind_; }

  /// The fast path: null if the stream's own arena has no fit. It doesn't touch the native stream.
  std::byte* try_allocate(size_t bytes, Stream& stream, Owner owner) {
    auto* arena = static_cast<Arena*>(stream.pool_slot(slot_).load(std::memory_order_acquire));
    if (arena == nullptr || device_.lost()) [[unlikely]] {
      return nullptr;
    }
    const std::scoped_lock lock(*arena);
    return arena->home().get() == &stream ? arena->allocate(bytes, owner, false) : nullptr;
  }

  /// `bytes` must be from 1 to 2^63 - 1. Throws SKR_ERROR_OUT_OF_MEMORY with the pool's figures.
  std::byte* allocate(size_t bytes, Stream& stream, Owner owner);

  /// Unmaps every unused region, waiting for the work that last used it.
  void trim();
  Usage usage();

  /// Take and drop every lock of the pool, around a fork.
  void lock();
  void unlock();

 private:
  enum class Patience : uint8_t {
    Poll,   ///< take what has finished
    Order,  ///< make the given stream, the arena's home, wait for the rest
    Block,  ///< make the host wait for the rest
  };

  std::vector<Arena*> arenas();
  Arena& arena_for(Stream& stream);
  Arena* adopt_arena(Stream& stream);
  void unpark(Arena& arena, Patience patience, Stream* home);

  std::byte* allocate_at_ease(size_t bytes, Stream& stream, Owner owner);
  std::byte* allocate_under_pressure(size_t bytes, Stream& stream, Owner owner);
  std::byte* allocate_in(Arena& arena, size_t bytes, Stream& stream, Owner owner,
                         bool out_of_tier = false);
  std::byte* allocate_in(Region& fresh, size_t bytes, Stream& stream, Owner owner);
  Region* take_idle_region(size_t bytes, const Arena& taker);
  Region* map_region(size_t bytes, Tier tier);
  void unmap_region(Region& region) noexcept;
  void unmap_unused_regions(Arena& arena);
  [[noreturn]] void report_exhaustion(size_t bytes);

  Device& device_;
  const MemoryKind kind_;
  const size_t slot_;
  /// The host can touch the memory while the device is still using it.
  const bool shared_with_host_;
  Ledger& ledger_;
  const Policy policy_;
  std::atomic<size_t> reserved_ = 0;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Arena>> arenas_;
};

}  // namespace skr
