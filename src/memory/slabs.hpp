#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "memory/intrusive_list.hpp"
#include "memory/region.hpp"

namespace skr {

constexpr size_t slab_bytes = 64 * KiB;
constexpr size_t max_slots = slab_bytes / allocation_alignment;

/// 64 KiB cut into equal slots. The usual allocation or free reads its first cache line and one
/// byte of `slack`, which keeps a million live blocks' worth of them in cache.
struct alignas(64) Slab {
  /// For the few slabs with a slot that has left the arena's stream.
  struct Exceptions {
    std::array<std::shared_ptr<Stream>, max_slots> guests;
    std::bitset<max_slots> retired;
  };

  std::array<uint64_t, max_slots / 64> vacant{};
  Slab** link = nullptr;
  Slab* next = nullptr;
  std::byte* base = nullptr;
  uint16_t used = 0;
  uint8_t granules = 0;  ///< a slot's size in alignment units; 0 while the slab is unused
  Owner owner = Owner::User;
  bool has_exceptions = false;

  std::array<uint8_t, max_slots> slack{};  ///< a slot's size less the size asked for
  std::unique_ptr<Exceptions> exceptions;
};

/// The small tier of one arena, under that arena's lock. Its calls mirror Heap's: an allocation is
/// retired when it is freed, and recycled once it may be used again.
class Slabs {
 public:
  void add_region(Region& region);
  /// The region must be unused.
  void remove_region(Region& region);
  /// Call it before asking which regions are unused.
  void close_empty_slabs();
  static bool unused(const Region& region) { return region.slabs_in_use == 0; }

  /// Null if no slot is free.
  std::byte* allocate(size_t bytes, Owner owner);
  static std::optional<Allocation> find(const Region& region, const void* pointer);
  static void set_guest(Region& region, const std::byte* base, std::shared_ptr<Stream> guest);
  /// Makes `guest` the stream of every live allocation that has none of its own.
  static void set_guests(Region& region, const std::shared_ptr<Stream>& guest);
  static void retire(Region& region, const std::byte* base);
  /// Takes a live or a retired allocation.
  void recycle(Region& region, const std::byte* base);
  size_t try_recycle(Region& region, const void* base, Owner owner);

 private:
  static constexpr size_t size_classes = largest_small / allocation_alignment;

  IntrusiveList<Slab>& open_slabs(size_t granules, Owner owner) {
    return open_[static_cast<size_t>(owner)][granules - 1];
  }
  Slab* open_slab(size_t granules, Owner owner);
  void vacate(Slab& slab, size_t slot);
  void close_if_empty(Slab* slab);

  std::array<std::array<IntrusiveList<Slab>, size_classes>, 2> open_;  // those with a vacant slot
  /// The slab of each class that was emptied last, which stays open for the next allocation.
  std::array<std::array<Slab*, size_classes>, 2> kept_{};
  IntrusiveList<Slab> unused_;
};

}  // namespace skr
