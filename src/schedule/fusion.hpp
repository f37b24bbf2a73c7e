#pragma once

#include <vector>

#include "schedule/pass.hpp"

namespace skr {

/// Flattens pending nodes into one expression, under the GraphLock.
///
/// Equal loads and equal steps are shared. Scalars never are, so that their values can't change the
/// kernel. Recursion is as deep as the graph, which limit_growth keeps shallow.
class Fuser {
 public:
  /// `assumed` are pending nodes to treat as if they had been evaluated, for a forecast.
  Fuser(Backend& backend, const Dims& shape, std::span<const NodePtr> assumed = {});

  /// Adds the steps that compute `source`, which must broadcast to the shape. Returns the last.
  uint16_t add(const Source& source) { return visit(source).step; }
  /// The same for a node that this pass is to store, and so must compute.
  uint16_t add_root(const NodePtr& node);

  /// Nodes that need, or are better off with, a pass of their own. Until they have had it the
  /// expression is only a forecast.
  const std::vector<NodePtr>& prerequisites() const { return prerequisites_; }

  /// What the expression's operands load, in order; a counter's node has no memory.
  std::span<const Source* const> loads() const { return loads_; }
  Expression& expression() { return expression_; }

  /// Notes that the pass will run, so that nodes computed again and again come to be stored.
  void commit();

 private:
  struct Value {
    uint16_t step;
    int cost;
  };

  Value visit(const Source& source);
  Value compute(Node& node);
  Value load(const Source& source);
  uint16_t scalar(const Node& node);

  Backend& backend_;
  const int64_t count_;
  const std::span<const NodePtr> assumed_;
  const uint64_t visit_ = Node::new_visit();
  Expression expression_;
  SmallVector<const Source*, 8> loads_;
  std::vector<NodePtr> prerequisites_;
  SmallVector<Node*, 24> computed_;
};

/// An expression that is ready to run, and the steps that hold the values asked for.
struct Fused {
  Expression expression;
  SmallVector<uint16_t, 2> values;
};

/// Plans `sources` as one expression over `shape`, with its reads declared in `pass` and located.
/// Runs any prerequisites first. With `as_roots`, the sources are whole nodes to be stored.
Fused fuse(Pass& pass, const Dims& shape, std::span<const Source> sources, bool as_roots);

}  // namespace skr
