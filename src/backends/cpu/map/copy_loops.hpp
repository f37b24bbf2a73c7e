#pragma once

#include <cstddef>
#include <span>

#include "base/layout.hpp"

namespace skr::cpu {

/// For a few KiB, where memcpy is several times slower on some processors unless both ends are
/// aligned alike. The two are the same or apart.
void copy_row(std::byte* to, const std::byte* from, size_t bytes);

/// Copies a box of elements that fits in cache, in whichever order suits the strides. The two are
/// the very same elements, or apart.
void copy_box(std::byte* to, const Dims& to_strides, const std::byte* from,
              const Dims& from_strides, const Dims& extent, int64_t element_bytes);

/// Writes `first` plus each offset.
void copy_offsets(int64_t* to, std::span<const int64_t> offsets, int64_t first);

}  // namespace skr::cpu
