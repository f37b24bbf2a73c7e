#include "schedule/binding.hpp"

#include <algorithm>

#include "schedule/planner.hpp"

namespace skr {
namespace {

using Into = Bindings::Read::Into;

void point(Operand& operand, const std::byte* first) {
  operand.data = displaced(first, std::exchange(operand.start, 0) * size_of(operand.type));
}

void point(WindowPlan& plan, const Bindings::Read& read, std::byte* first) {
  CorrelationPlan& core = plan.core;
  (read.into == Into::Input  ? core.image
   : read.into == Into::Mask ? core.mask
                             : core.row_mask) = planes_at(read.view, first);
}

/// `plan` holds the expression, and may be null if it has no core.
void point(Expression& expression, FusedPlan* plan, const Bindings::Read& read, std::byte* first) {
  if (read.into == Into::Expression) {
    return point(expression.operands[read.operand], first);
  }
  auto* window = std::get_if<WindowPlan>(plan);
  if (read.into == Into::Producer) {
    Expression& producer = window != nullptr ? window->producer : std::get<FftPlan>(*plan).producer;
    point(producer.operands[read.operand], first);
  } else if (window != nullptr) {
    point(*window, read, first);
  } else {
    auto& fft = std::get<FftPlan>(*plan);
    fft.input = {first, fft.core.input_type(), read.view.strides};
  }
}

Buffers locate(Pass& pass, const Claim& claim, const Bindings& bindings, Expression& expression,
               FusedPlan* plan) {
  for (size_t number = claim.first_read; const Bindings::Read& read : bindings.reads) {
    const bool is_on_host =
        read.into >= Into::Mask && std::get<WindowPlan>(*plan).core.mask_on_host;
    point(expression, plan, read,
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
  auto* fft = std::get_if<FftPlan>(&plan);
  Buffers buffers = locate(pass, claim, bindings, expression_of(plan), &plan);
  if (auto* reduction = std::get_if<ReducePlan>(&plan)) {
    reduction->output = buffers.back()->data();
  } else if (window != nullptr && !window->has_consumer() && !buffers.empty()) {
    window->core.output.data = buffers.back()->data();
  } else if (fft != nullptr && !fft->has_consumer()) {
    fft->output = buffers.back()->data();
  }
  return buffers;
}

void feign_addresses(const Subgraph& graph, const Bindings& bindings, FusedPlan& plan) {
  const auto* aligned = reinterpret_cast<const std::byte*>(uintptr_t{1} << 62);
  Expression& expression = expression_of(plan);
  for (const Bindings::Read& read : bindings.reads) {
    point(expression, &plan, read,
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
