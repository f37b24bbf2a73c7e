#include "backends/cpu/fft/table_cache.hpp"

namespace skr::cpu {

std::shared_ptr<const void> TableCache::find(const Key& key) {
  const std::lock_guard lock(mutex_);
  const auto found = index_.find(key);
  if (found == index_.end()) {
    return nullptr;
  }
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->tables;
}

void TableCache::keep(const Entry& entry) {
  std::list<Entry> outside{entry};
  const std::lock_guard lock(mutex_);
  if (entry.bytes > most_bytes_ || !index_.emplace(entry.key, outside.begin()).second) {
    return;
  }
  entries_.splice(entries_.begin(), outside);
  for (bytes_ += entry.bytes; bytes_ > most_bytes_;) {
    bytes_ -= entries_.back().bytes;
    index_.erase(entries_.back().key);
    outside.splice(outside.end(), entries_, std::prev(entries_.end()));
  }
}

}  // namespace skr::cpu
