#include "memory/foreign_memory.hpp"

#include <mutex>

#include "base/error.hpp"
#include "base/immortal.hpp"

namespace skr {

ForeignMemory& foreign_memory() { return immortal<ForeignMemory>(); }

ForeignMemory::Entries::const_iterator ForeignMemory::first_reaching(uintptr_t address) const {
  const auto after = entries_.lower_bound(address);
  if (after != entries_.begin()) {
    const auto before = std::prev(after);
    if (address - before->first < before->second.bytes) {
      return before;
    }
  }
  return after;
}

void ForeignMemory::add(const PointerInfo& entry) {
  const uintptr_t address = address_of(entry.base);
  const std::scoped_lock lock(mutex_);
  const auto first = first_reaching(address);
  const auto last = entries_.lower_bound(address + std::max<size_t>(entry.bytes, 1));
  for (auto other = first; other != last; ++other) {
    if (other->second.bytes != 0 && !other->second.stream->device().lost()) {
      fail(SKR_ERROR_ARGUMENT, "{} bytes at {} overlap the {} bytes registered at {}", entry.bytes,
           static_cast<void*>(entry.base), other->second.bytes,
           static_cast<void*>(other->second.base));
    }
  }
  Entries added{{address, entry}};  // first, so that a failure changes nothing
  entries_.erase(first, last);
  entries_.merge(added);
}

bool ForeignMemory::remove(const void* base) {
  const std::scoped_lock lock(mutex_);
  return entries_.erase(address_of(base)) != 0;
}

std::optional<PointerInfo> ForeignMemory::find(const void* pointer) const {
  const std::shared_lock lock(mutex_);
  const auto entry = first_reaching(address_of(pointer));
  if (entry == entries_.end() || entry->first > address_of(pointer) ||
      entry->second.stream->device().lost()) {
    return std::nullopt;
  }
  return entry->second;
}

void ForeignMemory::set_stream(const void* pointer, std::shared_ptr<Stream> stream) {
  const std::scoped_lock lock(mutex_);
  const auto entry = first_reaching(address_of(pointer));
  if (entry != entries_.end() && entry->first <= address_of(pointer)) {
    if (!entry->second.stream->device().lost()) {
      entries_.at(entry->first).stream = std::move(stream);
      return;
    }
    entries_.erase(entry);
  }
  auto* base = static_cast<std::byte*>(const_cast<void*>(pointer));
  entries_[address_of(pointer)] = {base, 0, MemoryKind::Device, std::move(stream)};
}

void ForeignMemory::forget_range(const std::byte* base, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  entries_.erase(first_reaching(address_of(base)), entries_.lower_bound(address_of(base) + bytes));
}

}  // namespace skr
