#pragma once

#include <algorithm>
#include <cstddef>

#include "base/dtype.hpp"

/// Between elements and their portable::sort_key, which takes 8 bytes for an element of that size
/// and otherwise 4.
namespace skr::cpu {

struct KeyRange {
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;

  void include(KeyRange other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

KeyRange to_keys(DType type, const std::byte* values, int64_t count, void* keys);
void from_keys(DType type, const void* keys, int64_t count, std::byte* values);

}  // namespace skr::cpu
