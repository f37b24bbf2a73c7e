#pragma once

#include "backends/cpu/map/interpreter.hpp"

namespace skr::cpu {

/// One value of an expression, seen as a flat sequence in the row-major order of its positions.
class Sequence {
 public:
  /// No read may be longer than `capacity`.
  Sequence(const Expression& expression, uint16_t value, int64_t capacity);

  /// The values last until the next read.
  const std::byte* read(int64_t first, int64_t count);

 private:
  void place_tile(int64_t first, int64_t most);

  const Dims& shape_;
  const uint16_t value_;
  const int64_t element_bytes_;
  /// The values, where they are in memory as they stand. Otherwise the interpreter makes them.
  const std::byte* dense_ = nullptr;
  std::optional<Interpreter> interpreter_;
  Tile tile_;
  std::vector<std::byte> joined_;  ///< for a read that no one tile covers
};

}  // namespace skr::cpu
