#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "base/dtype.hpp"

/// The vector loops of sorting. An element's key is its portable::sort_key, which takes 8 bytes for
/// an element of that size and otherwise 4. A Word is either of those unsigned types.
namespace skr::cpu {

struct KeyRange {
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;

  void include(KeyRange other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

void to_keys(DType type, const std::byte* values, int64_t count, void* keys);
/// It may work in place.
void from_keys(DType type, const void* keys, int64_t count, std::byte* values);

template <class Word>
struct WordLoops {
  static constexpr int64_t longest_run = 1024;
  /// No vector is wider.
  static constexpr size_t tile_row_bytes = 64;

  /// Words to sort, and where to put them, which may be the same place.
  struct Run {
    const Word* from;
    Word* to;
    int64_t length;
  };

  KeyRange (*range_of)(const Word* words, int64_t count);
  bool (*contains)(const Word* words, int64_t count, Word wanted);
  /// Whether no word of `first` is above its counterpart.
  bool (*none_above)(const Word* first, const Word* second, int64_t count);
  /// Sorts several runs side by side, so it is fastest for runs of one length. `tile` has two more
  /// rows than the longest has words.
  void (*sort_runs)(std::span<const Run> runs, std::byte* tile);

  static const WordLoops& get();
};

}  // namespace skr::cpu
