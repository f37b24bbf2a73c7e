#include "schedule/fusion.hpp"

#include <algorithm>
#include <utility>

#include "schedule/evaluate.hpp"

namespace skr {
namespace {

// In the units of the op table's costs.
constexpr int load_cost = 2;
/// A node is stored once the work spent recomputing it would have paid for that.
constexpr int storing_cost = 24;
/// The dearest node that is computed again for every element that it is broadcast to.
constexpr int broadcast_allowance = 6;

/// Whether a node is a large product of broadcasts, which no saving in time is worth storing.
bool is_vast(const Node& node) {
  return node.bytes() > 64 * MiB && node.bound.bytes > 0 &&
         std::cmp_greater(node.bytes() / 16, node.bound.bytes);
}

}  // namespace

Fuser::Fuser(Backend& backend, const Dims& shape, std::span<const NodePtr> assumed)
    : backend_(backend), count_(element_count(shape)), assumed_(assumed) {
  expression_.shape = shape;
  expression_.operands.reserve(4);
}

uint16_t Fuser::add_root(const NodePtr& node) {
  if (node->kind == Node::Kind::Constant) {
    return scalar(*node);
  }
  return node->visit == visit_ ? static_cast<uint16_t>(node->visit_value) : compute(*node).step;
}

Fuser::Value Fuser::visit(const Source& source) {
  Node& node = *source.node;
  if (node.kind == Node::Kind::Constant) {
    return {scalar(node), 0};
  }
  if (node.kind != Node::Kind::Pending ||
      std::ranges::find(assumed_, source.node) != assumed_.end()) {
    return load(source);
  }
  if (&node.backend == &backend_ && is_whole(source)) {
    if (node.visit == visit_) {
      return {static_cast<uint16_t>(node.visit_value), 0};
    }
    const size_t steps = expression_.steps.size();
    const size_t earlier = prerequisites_.size();
    const Value value = compute(node);
    const bool broadcast = node.count < count_ && value.cost > broadcast_allowance;
    const bool recomputed = node.times_computed * value.cost >= storing_cost && !is_vast(node);
    if (steps == expression_.steps.size() || (!broadcast && !recomputed)) {
      return value;
    }
    prerequisites_.resize(earlier);  // evaluating this node deals with those beneath it
    prerequisites_.push_back(source.node);
    return {value.step, load_cost};
  }
  prerequisites_.push_back(source.node);
  return load(source);
}

Fuser::Value Fuser::compute(Node& node) {
  Step step{Step::Kind::Apply, node.op, node.type, node.working};
  int cost = info_of(node.op).cost;
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    const Value input = visit(node.inputs()[i]);
    step.arguments[i] = expression_.cast(input.step, operand_type(node.op, node.working, i));
    cost += input.cost;
  }
  const uint16_t result = node.op == Op::copy ? step.arguments[0] : expression_.append(step);
  node.visit = visit_;
  node.visit_value = result;
  computed_.push_back(&node);
  return {result, cost};
}

Fuser::Value Fuser::load(const Source& source) {
  const auto known = std::ranges::find_if(loads_, [&](const Source* other) {
    return other->node == source.node && other->view == source.view;
  });
  const auto operand = static_cast<uint16_t>(known - loads_.begin());
  const bool is_new = known == loads_.end();
  const DType type = source.node->type;
  if (is_new) {
    loads_.push_back(&source);
    expression_.operands.push_back(
        {nullptr, type, source.view.strides_in(expression_.shape), source.view.offset});
  }
  const bool counts = source.node->kind == Node::Kind::Counter;
  return {expression_.append(
              {counts ? Step::Kind::Count : Step::Kind::Load, Op::copy, type, type, {operand}}),
          is_new && !counts ? load_cost : 0};
}

uint16_t Fuser::scalar(const Node& node) {
  const auto number = static_cast<uint16_t>(expression_.scalars.size());
  expression_.scalars.push_back(node.bits);
  return expression_.append({Step::Kind::Scalar, Op::copy, node.type, node.type, {number}});
}

void Fuser::commit() {
  for (Node* node : computed_) {
    node->times_computed = std::min(node->times_computed + 1, storing_cost);
  }
}

Fused fuse(Pass& pass, const Dims& shape, std::span<const Source> sources, bool as_roots) {
  Fused fused;
  for (;;) {
    fused.values.clear();
    std::vector<NodePtr> prerequisites;
    SmallVector<size_t, 8> loaded;  // the operand of each of the pass's new reads
    size_t first_read = 0;
    {
      const GraphLock lock;
      Fuser fuser(pass.backend(), shape);
      for (const Source& source : sources) {
        const bool compute = as_roots && !source.node->has_memory();
        fused.values.push_back(compute ? fuser.add_root(source.node) : fuser.add(source));
      }
      prerequisites = fuser.prerequisites();
      if (prerequisites.empty()) {
        for (size_t operand = 0; operand < fuser.loads().size(); ++operand) {
          if (const Source& source = *fuser.loads()[operand]; source.node->has_memory()) {
            first_read = pass.declare(source) - loaded.size();
            loaded.push_back(operand);
          }
        }
        fuser.commit();
        fused.expression = std::move(fuser.expression());
      }
    }
    if (prerequisites.empty()) {
      for (size_t i = 0; i < loaded.size(); ++i) {
        fused.expression.operands[loaded[i]].data = pass.locate(first_read + i, pass.backend());
      }
      return fused;
    }
    for (const NodePtr& node : prerequisites) {
      evaluate(node);
    }
  }
}

}  // namespace skr
