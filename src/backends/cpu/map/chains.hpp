#pragma once

#include <span>
#include <vector>

#include "plan/expression.hpp"

/// Runs of float arithmetic, such as (a + b + c) * d, as one loop that keeps its running value in
/// the processor's registers. Each operation rounds as it does by itself.
namespace skr::cpu {

struct Link {
  enum class Kind : uint8_t { Add, Subtract, Multiply, Divide, SubtractFrom, DivideInto };

  Kind kind = Kind::Add;
  /// The operand is the argument of this step with this number.
  uint8_t argument = 0;
  uint16_t step = 0;
  /// All ones, or 0 for a scalar, of whose values only the first few are read.
  size_t moves = 0;
  /// Set before each run.
  const std::byte* values = nullptr;
};

/// There are at least two links, and the first only gives the starting value. `out` may be one of
/// the operands, but may not otherwise overlap them.
using ChainLoop = void (*)(void* out, std::span<const Link> links, int64_t count);
ChainLoop find_chain_loop(DType type);

class Chains {
 public:
  /// The expression's stores and `results` need their values in memory.
  Chains(const Expression& expression, std::span<const uint16_t> results);

  /// It is computed inside a later step's chain.
  bool is_absorbed(size_t step) const { return ends_[step] != step; }
  /// Nothing but links reads its values.
  bool feeds_only_chains(size_t step) const { return other_readers_[step] == 0; }
  /// The step that reads this one's arguments.
  size_t end_of(size_t step) const { return ends_[step]; }
  /// Empty unless the step ends a chain.
  std::span<Link> links_of(size_t step) {
    return std::span(links_).subspan(starts_[step], starts_[step + 1] - starts_[step]);
  }

 private:
  std::vector<size_t> ends_;
  std::vector<size_t> starts_;
  std::vector<Link> links_;
  std::vector<int> other_readers_;
};

}  // namespace skr::cpu
