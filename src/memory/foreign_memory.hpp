#pragma once

#include <map>
#include <optional>
#include <shared_mutex>

#include "memory/pointer_info.hpp"

namespace skr {

/// Other allocators' memory that users have registered. Entries never overlap; one of size 0
/// matches only its exact address. Thread-safe.
class ForeignMemory {
 public:
  /// Replaces entries of size 0 in its range; throws if it overlaps any other.
  void add(const PointerInfo& entry);
  /// False if no entry starts at `base`.
  bool remove(const void* base);
  std::optional<PointerInfo> find(const void* pointer) const;
  /// Changes the stream of the entry around `pointer`, or adds an entry of size 0.
  void set_stream(const void* pointer, std::shared_ptr<Stream> stream);
  /// Drops the entries that touch a range which Skerry has just mapped, and so are stale.
  void forget_range(const std::byte* base, size_t bytes);

 private:
  using Entries = std::map<uintptr_t, PointerInfo>;

  /// The first entry that ends after `address`.
  Entries::const_iterator first_reaching(uintptr_t address) const;

  mutable std::shared_mutex mutex_;
  Entries entries_;
};

ForeignMemory& foreign_memory();

}  // namespace skr
