#include "schedule/evaluate.hpp"

#include "schedule/fusion.hpp"

namespace skr {

void evaluate(const NodePtr& node) { evaluate_together({&node, 1}); }

bool try_to_evaluate(const NodePtr& node) noexcept {
  try {
    evaluate(node);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void evaluate_together(std::span<const NodePtr> nodes) {
  SmallVector<Source, 1> roots;
  {
    const GraphLock lock;
    for (const NodePtr& node : nodes) {
      if (!node->has_memory()) {
        roots.push_back(whole(node));
      }
    }
  }
  if (roots.empty()) {
    return;
  }
  const Node& first = *roots[0].node;
  Pass pass(first.backend);
  Fused fused = first.count > 0 ? fuse(pass, first.shape, roots, true) : Fused();
  SmallVector<std::shared_ptr<Buffer>, 1> buffers;
  for (const Source& root : roots) {
    buffers.push_back(pass.allocate(root.node->bytes()));
  }
  if (first.count > 0) {
    MapPlan plan;
    plan.expression = std::move(fused.expression);
    std::vector<Operand>& operands = plan.expression.operands;
    for (size_t i = 0; i < roots.size(); ++i) {
      plan.stores.push_back({fused.values[i], static_cast<uint16_t>(operands.size())});
      operands.push_back({buffers[i]->data(), roots[i].node->type, roots[i].view.strides});
    }
    plan.prepare();
    pass.run(plan);
  }
  const GraphLock lock;
  for (size_t i = 0; i < roots.size(); ++i) {
    roots[i].node->publish(std::move(buffers[i]));
  }
}

}  // namespace skr
