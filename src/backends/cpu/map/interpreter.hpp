#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "backends/cpu/map/chains.hpp"
#include "backends/cpu/map/loops.hpp"
#include "backends/cpu/map/overlap.hpp"

namespace skr::cpu {

/// Runs an expression on one tile after another, a step at a time, with every intermediate value in
/// a register that stays in cache. Each thread makes its own.
class Interpreter {
 public:
  /// `results` are the steps whose values the caller will read. No tile has over `capacity`
  /// elements.
  Interpreter(const Expression& expression, std::span<const uint16_t> results, int64_t capacity);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter() = default;

  /// Computes the tile, and writes it to the expression's stores. `window` has the values of a
  /// Window step.
  void run(const Tile& tile, const std::byte* window = nullptr);

  /// A result's values in the last tile.
  const std::byte* values(uint16_t step) const { return states_[step].values; }

 private:
  /// For a counter, or a load that can't be read where it lies.
  struct Gatherer {
    /// What the register holds, so that a broadcast row is gathered once.
    const std::byte* first = nullptr;
    Dims extent;
    /// A counter's offsets in a tile of that extent.
    std::vector<int64_t> offsets;
  };

  struct State {
    Loop loop = nullptr;
    ChainLoop chain = nullptr;
    const std::byte* values = nullptr;
    std::byte* scratch = nullptr;
    /// The register, or else a store's memory where that lies as the tile does.
    std::byte* out = nullptr;
    size_t slot = 0;
    /// Only chains read it, so a load's rows can stay where they lie.
    bool feeds_chains = false;
    /// The bytes from one row of `values` to the next, or 0 if there are no gaps.
    int64_t pitch = 0;
    std::unique_ptr<Gatherer> gatherer;
  };

  size_t assign_slots(std::span<const uint16_t> results);
  void run_chain(std::span<Link> links, State& state, const Tile& tile, int64_t bytes) const;
  void load(const Step& step, State& state, const Tile& tile) const;
  void load_part(const Step& step, State& state, const Tile& tile) const;
  void count(const Step& step, State& state, const Tile& tile) const;
  void fetch(const Step& step, State& state, const Tile& tile) const;
  void choose(const Step& step, State& state, const Tile& tile) const;
  void store(const Tile& tile);

  const Expression& expression_;
  SmallVector<State, 24> states_;
  /// Only where tiles are large enough to repay finding them.
  std::optional<Chains> chains_;
  /// Of the tile with each box, by its number.
  SmallVector<Overlap, 1> overlaps_;
  /// The registers are in one or the other.
  std::array<std::byte, 8192> near_;
  std::unique_ptr<std::byte[]> far_;
};

}  // namespace skr::cpu
