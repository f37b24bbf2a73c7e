#pragma once

#include <array>
#include <optional>

#include "memory/intrusive_list.hpp"
#include "memory/region.hpp"

namespace skr {

/// A stretch of a region.
struct alignas(64) Block {
  enum class State : uint8_t { Free, Live, Retired };

  std::byte* base = nullptr;
  size_t bytes = 0;
  Block* left = nullptr;  ///< the neighbours in memory
  Block* right = nullptr;
  Block** link = &next;  ///< its place in a free list
  Block* next = nullptr;
  Region* region = nullptr;
  uint16_t list = 0;
  uint16_t slack = 0;  ///< `bytes` less the size asked for
  State state = State::Live;
  Owner owner = Owner::User;
  bool has_guest = false;  ///< in its region's `guests`
};
static_assert(sizeof(Block) == 64);

/// A tier of one arena but the small one, under that arena's lock: a two-level segregated fit.
/// Free blocks are listed by size, 32 lists to each power of two, and two bitmaps find the first
/// list that is sure to fit. Fitting, splitting and coalescing all take constant time.
class Heap {
 public:
  void add_region(Region& region);
  /// The region must be unused.
  void remove_region(Region& region);
  static bool unused(const Region& region) {
    return region.first->state == Block::State::Free && region.first->bytes == region.bytes;
  }

  /// Null if nothing fits. Only a `thorough` search looks through all the blocks that barely might.
  std::byte* allocate(size_t bytes, Owner owner, bool thorough);
  static std::optional<Allocation> find(const Region& region, const void* pointer);
  static void set_guest(Region& region, const std::byte* base, std::shared_ptr<Stream> guest);
  /// Makes `guest` the stream of every live allocation that has none of its own.
  static void set_guests(Region& region, const std::shared_ptr<Stream>& guest);
  static void retire(Region& region, const std::byte* base);
  /// Takes a live or a retired allocation.
  void recycle(Region& region, const std::byte* base);
  /// Recycles the live allocation of `owner`'s at `base` if it has no stream of its own, and
  /// returns its size. Otherwise returns 0.
  size_t try_recycle(Region& region, const void* base, Owner owner);

 private:
  static constexpr size_t lists_per_level = 32;
  static constexpr size_t levels = 64;

  static size_t list_for(size_t bytes);
  Block* find_fit(size_t bytes, bool thorough);
  void list(Block& block);
  void unlist(Block& block);
  void add_spare_blocks();
  Block& new_block();
  void release(Region& region, Block& block);

  uint64_t level_bits_ = 0;
  std::array<uint32_t, levels> list_bits_{};
  std::array<IntrusiveList<Block>, levels * lists_per_level> lists_;
  std::vector<std::unique_ptr<Block[]>> blocks_;
  Block* spare_ = nullptr;  // linked through `right`
  /// The neighbour beyond each end of a region. It is empty and never free, and stands in for a
  /// block that isn't there, so that fitting and merging need no branches.
  Block edge_;
};

}  // namespace skr
