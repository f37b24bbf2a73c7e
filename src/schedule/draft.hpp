#pragma once

#include "graph/node.hpp"

namespace skr {

/// Pending nodes that must be stored before a pass can run, and the reason, for `explain`.
struct Obstacles {
  bool empty() const { return nodes.empty(); }

  std::vector<NodePtr> nodes;
  const char* reason = nullptr;
  /// They are only a guess at how much of a long graph fits one pass.
  bool is_guess = false;
};

/// What an expression stands for, as items of a subgraph. Its operands have no addresses yet.
struct Bindings {
  /// The operand's `start` is the offset of its position zero from the view's first element.
  struct Read {
    int32_t item;
    Layout view;
    uint16_t operand;
    /// Where its address goes. All but the first are in the plan of a core.
    enum class Into : uint8_t { Expression, Producer, Input, Mask, RowMask };
    Into into = Into::Expression;
  };
  struct Computed {
    int32_t item;
    float share;
  };

  SmallVector<Read, 4> reads;
  /// One for each of the expression's stores.
  SmallVector<int32_t, 2> stored;
  SmallVector<Computed, 16> computed;
};

/// A subgraph as one expression. If there are obstacles, the rest means nothing.
struct Draft {
  /// Items that must be stored first, and why.
  SmallVector<int32_t, 2> obstacles;
  const char* reason = nullptr;
  Expression expression;
  /// The step of each value asked for.
  SmallVector<uint16_t, 2> values;
  Bindings bindings;
  /// The item whose value each scalar is, or none.
  SmallVector<int32_t, 8> constants;
  /// Of the Reduce steps over floats.
  int64_t source_bytes = 0;
  /// A computed value is shared among several places in a tile.
  bool stages = false;
  /// With more or less memory free, it might have come out otherwise.
  bool depends_on_room = false;
};

}  // namespace skr
