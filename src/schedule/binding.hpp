#pragma once

#include "graph/pass.hpp"
#include "schedule/draft.hpp"
#include "schedule/subgraph.hpp"

/// Gives a plan the memory that its Bindings stand for.
namespace skr {

using Buffers = SmallVector<std::shared_ptr<Buffer>, 2>;

/// What a pass still needs of its subgraph once that has ended.
struct Claim {
  size_t first_read = 0;
  SmallVector<NodePtr, 2> stored;
};

/// Declares the reads. Nothing if another thread has evaluated one of the nodes since they were
/// copied, because what it read may have changed after that.
std::optional<Claim> declare(Pass& pass, const Subgraph& graph, const Bindings& bindings);

/// Gives the operands their addresses, and returns new memory for the claim's stored nodes.
Buffers locate(Pass& pass, const Claim& claim, const Bindings& bindings, Expression& expression);
Buffers locate(Pass& pass, const Claim& claim, const Bindings& bindings, FusedPlan& plan);

/// For `explain`: gives them addresses that are aligned as the real ones would be.
void feign_addresses(const Subgraph& graph, const Bindings& bindings, FusedPlan& plan);

void publish_all(std::span<const NodePtr> nodes, Buffers& buffers);

}  // namespace skr
