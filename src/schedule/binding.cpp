#include "schedule/binding.hpp"

#include <algorithm>

#include "schedule/planner.hpp"

namespace skr {
namespace {

using Into = Bindings::Read::Into;

void point(Operand& operand, const std::byte* first) {
  operand.data = displaced(first, std::exchange(operand.start, 0) * size_of(operand.type));
}

/// `window` is null unless the expression is its consumer.
void point(Expression& expression, WindowPlan* window, const Bindings::Read& read,
           std::byte* first) {
  if (window == nullptr || read.into == Into::Expression) {
    point(expression.operands[read.operand], first);
  } else if (read.into == Into::Producer) {
    point(window->producer.operands[read.operand], first);
  } else {
    CorrelationPlan& core = window->core;
    (read.into == Into::Image  ? core.image
     : read.into == Into::Mask ? core.mask
                               : core.row_mask) = planes_at(read.view, first);
  }
}

Buffers locate(Pass& pass, const Claim& claim, const Bindings& bindings, Expression& expression,
               WindowPlan* window) {
  for (size_t number = claim.first_read; const Bindings::Read& read : bindings.reads) {
    const bool is_on_host =
        window != nullptr && read.into >= Into::Mask && window->core.mask_on_host;
    point(expression, window, read,
          pass.locate(number++, is_on_host ? pass.backend().host() : pass.backend()));
  }
  Buffers buffers;
  for (const NodePtr& node : claim.stored) {
    buffers.push_back(pass.allocate(node->bytes()));
  }
  for (size_t i = 0; i < expression.stores.size(); ++i) {
    point(expression.operands[expression.stores[i].operand], buffers[i]->data());
  }
  return buffers;
}

}  // namespace

std::optional<Claim> declare(Pass& pass, const Subgraph& graph, const Bindings& bindings) {
  const GraphLock lock;
  if (std::ranges::any_of(bindings.computed, [&](const Bindings::Computed& each) {
        return graph[each.item].node->kind != Node::Kind::Pending;
      })) {
    return std::nullopt;
  }
  for (const auto [item, share] : bindings.computed) {
    graph[item].node->times_computed += share;
  }
  Claim claim{pass.read_count(), {}};
  for (const Bindings::Read& read : bindings.reads) {
    pass.declare({graph[read.item].node->shared_from_this(), read.view});
  }
  for (const int32_t item : bindings.stored) {
    claim.stored.push_back(graph[item].node->shared_from_this());
  }
  return claim;
}

Buffers locate(Pass& pass, const Claim& claim, const Bindings& bindings, Expression& expression) {
  return locate(pass, claim, bindings, expression, nullptr);
}

Buffers locate(Pass& pass, const Claim& claim, const Bindings& bindings, FusedPlan& plan) {
  auto* window = std::get_if<WindowPlan>(&plan);
  Buffers buffers = locate(pass, claim, bindings, expression_of(plan), window);
  if (auto* reduction = std::get_if<ReducePlan>(&plan)) {
    reduction->output = buffers.back()->data();
  } else if (window != nullptr && !window->has_consumer() && !buffers.empty()) {
    window->core.output.data = buffers.back()->data();
  }
  return buffers;
}

void feign_addresses(const Subgraph& graph, const Bindings& bindings, FusedPlan& plan) {
  const auto* aligned = reinterpret_cast<const std::byte*>(uintptr_t{1} << 62);
  Expression& expression = expression_of(plan);
  for (const Bindings::Read& read : bindings.reads) {
    point(expression, std::get_if<WindowPlan>(&plan), read,
          displaced(aligned, read.view.offset * size_of(graph[read.item].node->type)));
  }
  for (const Store& store : expression.stores) {
    point(expression.operands[store.operand], aligned);
  }
  if (auto* window = std::get_if<WindowPlan>(&plan)) {
    window->core.mask.data = window->core.row_mask.data = nullptr;
  }
}

void publish_all(std::span<const NodePtr> nodes, Buffers& buffers) {
  const GraphLock lock;
  for (size_t i = 0; i < nodes.size(); ++i) {
    nodes[i]->publish(std::move(buffers[i]));
  }
}

}  // namespace skr
