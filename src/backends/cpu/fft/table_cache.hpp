#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "backends/cpu/fft/lanes/short_fft.hpp"
#include "base/arithmetic.hpp"

namespace skr::cpu {

/// Keeps the ShortFfts and LongFfts that were used last. They are made and freed outside the lock,
/// so that no call waits for another's. Thread-safe.
class TableCache {
 public:
  explicit TableCache(size_t most_bytes = 128 * MiB) : most_bytes_(most_bytes) {}

  /// A length and a form must always be asked for as the same class of the two.
  template <class Fft>
  std::shared_ptr<const Fft> get(int64_t length, RowForm form) {
    const Key key{length, form, sizeof(typename Fft::Part)};
    if (const std::shared_ptr<const void> found = find(key)) {
      return std::static_pointer_cast<const Fft>(found);
    }
    auto made = std::make_shared<const Fft>(length, form);
    keep({key, made, made->bytes()});
    return made;
  }

 private:
  using Key = std::tuple<int64_t, RowForm, size_t>;

  struct Entry {
    Key key;
    std::shared_ptr<const void> tables;
    size_t bytes;
  };

  std::shared_ptr<const void> find(const Key& key);
  void keep(const Entry& entry);

  const size_t most_bytes_;
  std::mutex mutex_;
  std::list<Entry> entries_;  ///< the last used is first
  std::map<Key, std::list<Entry>::iterator> index_;
  size_t bytes_ = 0;
};

}  // namespace skr::cpu
