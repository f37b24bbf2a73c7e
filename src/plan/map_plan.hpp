#pragma once

#include <optional>
#include <vector>

#include "plan/expression.hpp"

namespace skr {

/// The elements of an old buffer that a pass copies to a new one, around the view that it writes.
/// The CPU copies them first, so there they may include the view.
struct Surround {
  static constexpr size_t max_blocks = 5;
  static constexpr size_t max_block_rank = 4;

  const std::byte* source = nullptr;
  std::byte* target = nullptr;
  int64_t element_bytes = 0;
  std::vector<Layout> blocks;
};

/// Blocks that hold exactly the elements of [0, count) outside `view`, which must not repeat any;
/// nothing if that takes more than a Surround allows.
std::optional<std::vector<Layout>> blocks_around(const Layout& view, int64_t count);

/// Evaluates an expression, which has at least one position, and stores some of its values. A
/// target may be the very elements that a load reads, but may not overlap them in any other way.
struct MapPlan {
  Expression expression;
  std::optional<Surround> surround;

  /// Puts the axes in the first target's memory order and simplifies them, as back ends require.
  void prepare();

  /// An axis of at least `shortest` along which some load is contiguous, while it jumps along the
  /// last.
  std::optional<size_t> transposed_axis(int64_t shortest) const;
};

/// Evaluates a simplified expression, and stores one of its values where another says.
struct ScatterPlan {
  Expression expression;
  uint16_t value = 0;
  uint16_t offset = 0;  ///< in elements from `target`, as i64
  uint16_t wanted = 0;  ///< a bool: where it is false, nothing is stored
  std::byte* target = nullptr;
  /// Offsets may repeat, and the last value must stay. Only the CPU's back end can do this.
  bool in_order = false;
};

}  // namespace skr
