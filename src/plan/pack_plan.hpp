#pragma once

#include <cstddef>
#include <cstdint>

namespace skr {

/// Either step of packing what a dense mask picks, which goes by tiles. The first counts the true
/// elements of each tile. Once the caller has summed those counts, the second fills the output.
struct PackPlan {
  static constexpr int64_t tile = 4096;

  /// Bools, at least one. Any byte but 0 is true.
  const std::byte* mask = nullptr;
  int64_t count = 0;
  /// An i64 for each tile. The first step writes its count. The second reads the running total of
  /// the counts, up to and with its own.
  std::byte* tallies = nullptr;
  /// Null for the first step.
  std::byte* output = nullptr;
  /// Dense elements to pack, or null for their positions as integers of that width.
  const std::byte* values = nullptr;
  int64_t element_bytes = 8;
};

}  // namespace skr
