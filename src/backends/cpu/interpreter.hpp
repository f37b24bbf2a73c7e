#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backends/cpu/loops.hpp"
#include "backends/cpu/tiling.hpp"

namespace skr::cpu {

/// Runs an expression on one tile after another, a step at a time, with every intermediate value in
/// a register that stays in cache. Each thread makes its own.
class Interpreter {
 public:
  /// `results` are the steps whose values the caller will read. No tile has over `capacity`
  /// elements.
  Interpreter(const Expression& expression, std::span<const uint16_t> results, int64_t capacity);

  /// If `destination` isn't null, the last step may put its values there instead of in a register.
  void run(const Tile& tile, std::byte* destination = nullptr);

  /// A result's values in the last tile.
  const std::byte* values(uint16_t step) const { return states_[step].values; }

 private:
  struct State {
    Loop loop = nullptr;
    const std::byte* values = nullptr;
    std::byte* scratch = nullptr;
    size_t last_reader = 0;
    size_t slot = 0;
    /// What a load's register holds, so that a broadcast row is gathered once.
    const std::byte* gathered_from = nullptr;
    Dims gathered_extent;
    std::unique_ptr<TileMover> mover;
  };

  size_t assign_slots(std::span<const uint16_t> results);
  void load(const Step& step, State& state, const Tile& tile) const;

  const Expression& expression_;
  std::vector<State> states_;
  std::unique_ptr<std::byte[]> registers_;
};

}  // namespace skr::cpu
