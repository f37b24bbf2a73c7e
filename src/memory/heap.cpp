#include "memory/heap.hpp"

#include <bit>
#include <utility>

namespace skr {
namespace {

size_t page_of(const Region& region, const void* pointer) {
  return (address_of(pointer) - address_of(region.base)) >> region.page_shift;
}

Block& block_at(const Region& region, const std::byte* base) {
  return *region.live_starts[page_of(region, base)];
}

/// The last block in use that starts at or before `pointer`.
const Block* block_before(const Region& region, const void* pointer) {
  const size_t page = page_of(region, pointer);
  const Block* here = region.live_starts[page];
  if (here != nullptr && here->base <= pointer) [[likely]] {
    return here;
  }
  size_t word = page / 64;
  uint64_t bits = region.live_start_bits[word] & ((uint64_t{1} << (page % 64)) - 1);
  while (bits == 0) {
    if (word == 0) {
      return nullptr;
    }
    bits = region.live_start_bits[--word];
  }
  return region.live_starts[word * 64 + static_cast<size_t>(std::bit_width(bits)) - 1];
}

void set_start(Region& region, const std::byte* base, Block* block) {
  const size_t page = page_of(region, base);
  region.live_starts[page] = block;
  region.live_start_bits[page / 64] ^= uint64_t{1} << (page % 64);
}

}  // namespace

size_t Heap::list_for(size_t bytes) {
  const auto level = static_cast<size_t>(std::bit_width(bytes)) - 1;
  return level * lists_per_level + (bytes >> (level - 5)) % lists_per_level;
}

void Heap::list(Block& block) {
  const size_t index = list_for(block.bytes);
  block.list = static_cast<uint16_t>(index);
  block.state = Block::State::Free;
  lists_[index].push(block);
  list_bits_[index / lists_per_level] |= 1U << (index % lists_per_level);
  level_bits_ |= uint64_t{1} << (index / lists_per_level);
}

void Heap::unlist(Block& block) {
  IntrusiveList<Block>::remove(block);
  const size_t level = block.list / lists_per_level;
  const uint32_t emptied = lists_[block.list].head == nullptr ? 1 : 0;
  list_bits_[level] &= ~(emptied << (block.list % lists_per_level));
  level_bits_ &= ~(uint64_t{list_bits_[level] == 0 ? 1U : 0U} << level);
}

[[gnu::noinline]] void Heap::add_spare_blocks() {
  constexpr size_t count = 128;
  Block* blocks = blocks_.emplace_back(std::make_unique<Block[]>(count)).get();
  for (size_t i = 0; i < count; ++i) {
    blocks[i].right = std::exchange(spare_, &blocks[i]);
  }
}

Block& Heap::new_block() {
  if (spare_ == nullptr) [[unlikely]] {
    add_spare_blocks();
  }
  return *std::exchange(spare_, spare_->right);
}

void Heap::add_region(Region& region) {
  region.page_shift = std::countr_zero(region.tier == Tier::Huge ? region_granule : largest_small);
  const size_t pages = page_of(region, region.base + region.bytes);
  region.live_starts.resize(pages);
  region.live_start_bits.resize(divide_up(pages, 64));
  Block& block = new_block();
  block.base = region.base;
  block.bytes = region.bytes;
  block.left = block.right = &edge_;
  block.region = &region;
  region.first = &block;
  list(block);
}

void Heap::remove_region(Region& region) {
  unlist(*region.first);
  region.first->right = std::exchange(spare_, region.first);
  region.first = nullptr;
}

Block* Heap::find_fit(size_t bytes, bool thorough) {
  // This list's blocks may be too small, but it is where a block just freed by a loop will be.
  const size_t index = list_for(bytes);
  Block* close = lists_[index].head;
  while (thorough && close != nullptr && close->bytes < bytes) {
    close = close->next;
  }
  close = pick(close != nullptr, close, &edge_);

  // The top level's lists are always empty, so a search that finds nothing ends at a null head.
  const size_t level = index / lists_per_level;
  const uint64_t later_lists = list_bits_[level] & (~1U << (index % lists_per_level));
  const uint64_t later_levels = (level_bits_ & (~uint64_t{1} << level)) | uint64_t{1}
                                                                              << (levels - 1);
  const size_t found =
      pick(later_lists != 0, level, static_cast<size_t>(std::countr_zero(later_levels)));
  const uint64_t lists = pick(later_lists != 0, later_lists, uint64_t{list_bits_[found]});
  const auto first =
      static_cast<size_t>(std::countr_zero(lists | uint64_t{1} << (lists_per_level - 1)));
  return pick(close->bytes >= bytes, close, lists_[found * lists_per_level + first].head);
}

std::byte* Heap::allocate(size_t bytes, Owner owner, bool thorough) {
  const size_t rounded = round_up(std::max(bytes, largest_small + 1), allocation_alignment);
  Block* block = find_fit(rounded, thorough);
  if (block == nullptr) {
    return nullptr;
  }
  Block* rest = block->bytes > rounded ? &new_block() : nullptr;
  unlist(*block);
  if (rest != nullptr) {
    rest->base = block->base + rounded;
    rest->bytes = block->bytes - rounded;
    rest->left = block;
    rest->right = block->right;
    rest->region = block->region;
    rest->right->left = rest;
    block->right = rest;
    block->bytes = rounded;
    list(*rest);
  }
  block->state = Block::State::Live;
  block->slack = static_cast<uint16_t>(rounded - bytes);
  block->owner = owner;
  set_start(*block->region, block->base, block);
  return block->base;
}

std::optional<Allocation> Heap::find(const Region& region, const void* pointer) {
  const Block* block = block_before(region, pointer);
  if (block == nullptr || block->state != Block::State::Live) {
    return std::nullopt;
  }
  return Allocation{block->base, block->bytes - block->slack, block->owner,
                    block->has_guest ? &region.guests.at(block->base) : nullptr};
}

void Heap::set_guest(Region& region, const std::byte* base, std::shared_ptr<Stream> guest) {
  Block& block = block_at(region, base);
  const bool has_guest = guest != nullptr;
  if (has_guest) {
    region.guests[base] = std::move(guest);
  } else if (block.has_guest) {
    region.guests.erase(base);
  }
  block.has_guest = has_guest;
}

void Heap::set_guests(Region& region, const std::shared_ptr<Stream>& guest) {
  for (const Block* block = region.first; block->bytes != 0; block = block->right) {
    if (block->state == Block::State::Live && !block->has_guest) {
      set_guest(region, block->base, guest);
    }
  }
}

void Heap::retire(Region& region, const std::byte* base) {
  block_at(region, base).state = Block::State::Retired;
}

void Heap::recycle(Region& region, const std::byte* base) {
  set_guest(region, base, nullptr);
  release(region, block_at(region, base));
}

size_t Heap::try_recycle(Region& region, const void* base, Owner owner) {
  Block* block = region.live_starts[page_of(region, base)];
  if (block == nullptr || block->base != base || block->state != Block::State::Live ||
      block->owner != owner || block->has_guest) [[unlikely]] {
    return 0;
  }
  const size_t bytes = block->bytes - block->slack;
  release(region, *block);
  return bytes;
}

void Heap::release(Region& region, Block& block) {
  set_start(region, block.base, nullptr);
  // Takes in the neighbour on one side if it is free, and returns how much that added.
  const auto absorb = [&](Block* Block::* side) {
    Block* neighbour = block.*side;
    const bool is_free = neighbour->state == Block::State::Free;
    Block* absorbed = pick(is_free, neighbour, &edge_);
    unlist(*absorbed);
    block.*side = pick(is_free, neighbour->*side, neighbour);
    block.bytes += absorbed->bytes;
    absorbed->right = spare_;
    spare_ = pick(is_free, absorbed, spare_);
    return absorbed->bytes;
  };
  block.base -= absorb(&Block::left);
  absorb(&Block::right);
  block.left->right = &block;
  block.right->left = &block;
  region.first = pick(block.left == &edge_, &block, region.first);
  list(block);
}

}  // namespace skr
