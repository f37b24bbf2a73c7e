#include "schedule/growth.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "schedule/evaluate.hpp"

namespace skr {
namespace {

constexpr int64_t max_nodes = 96;
constexpr int64_t max_loads = 32;
constexpr size_t max_stores = 8;

/// The exact contents of the graph under a pending node.
struct Census {
  explicit Census(Node& root) {
    const uint64_t visit = Node::new_visit();
    pending.reserve(max_nodes + 1);
    pending.push_back(&root);
    for (size_t next = 0; next < pending.size(); ++next) {
      for (const Node::Input& input : pending[next]->inputs()) {
        Node& node = *input.node;
        const bool seen = std::exchange(node.visit, visit) == visit;
        if (node.kind == Node::Kind::Pending && !seen) {
          pending.push_back(&node);
        } else if (node.kind == Node::Kind::Data || node.kind == Node::Kind::Counter) {
          extent.loads += seen && is_whole(input) ? 0 : 1;
          if (!seen && node.kind == Node::Kind::Data) {
            extent.bytes += static_cast<int64_t>(node.bytes());
          }
        }
      }
    }
    extent.nodes = static_cast<int64_t>(pending.size());
  }

  std::vector<Node*> pending;
  Node::Extent extent;
};

bool too_large(const Node::Extent& extent) {
  return extent.nodes > max_nodes || extent.loads > max_loads;
}

/// The values that a graph's older nodes pass to its newer ones, across the best cut.
///
/// The cut leaves the newest nodes pending: only they show which older values a loop still carries,
/// since a garbage-collected handle looks alive long after its last use. It goes where the fewest
/// values cross, with ties broken by the ops around it. That depends on the loop's body and not on
/// where the last cut fell, so every trip is cut in the same place and reuses the same kernel.
std::vector<NodePtr> frontier_of_best_cut(std::vector<Node*> nodes) {
  std::ranges::sort(nodes, {}, &Node::serial);
  const size_t count = nodes.size();
  std::vector<size_t> last_reader(count, 0);
  for (size_t i = 0; i < count; ++i) {
    nodes[i]->visit_value = i;
    for (const Node::Input& input : nodes[i]->inputs()) {
      if (input.node->kind == Node::Kind::Pending) {
        last_reader[input.node->visit_value] = i;
      }
    }
  }
  const auto rank_cut_after = [&](size_t cut) {
    const auto crossing = std::count_if(last_reader.data(), last_reader.data() + cut + 1,
                                        [&](size_t reader) { return reader > cut; });
    uint64_t context = 0;
    for (size_t i = cut - std::min<size_t>(cut, 4); i <= cut; ++i) {
      context = mix(context, static_cast<uint64_t>(nodes[i]->op) + 1);
    }
    return std::tuple(crossing, context, count - cut);
  };
  auto best = rank_cut_after(count / 2 - 1);
  for (size_t cut = count / 2; cut + 1 + count / 8 < count; ++cut) {
    best = std::min(best, rank_cut_after(cut));
  }
  const size_t cut = count - std::get<2>(best);
  std::vector<NodePtr> frontier;
  for (size_t i = 0; i <= cut; ++i) {
    if (last_reader[i] > cut) {
      frontier.push_back(nodes[i]->shared_from_this());
    }
  }
  return frontier;
}

void evaluate_in_groups(std::vector<NodePtr> nodes) {
  while (!nodes.empty()) {
    std::vector<NodePtr> group;
    std::erase_if(nodes, [&](const NodePtr& node) {
      const bool joins =
          group.empty() || (group.size() < max_stores && &node->backend == &group[0]->backend &&
                            node->shape == group[0]->shape);
      if (joins) {
        group.push_back(node);
      }
      return joins;
    });
    evaluate_together(group);
  }
}

bool reads_borrowed_memory(Node& node) {
  for (const Node::Input& input : node.inputs()) {
    // A part cut out on another device is one step away from its source.
    const auto cut_from = input.node->inputs();
    if (input.node->borrows > 0 || (cut_from.size() == 1 && cut_from[0].node->borrows > 0)) {
      return true;
    }
  }
  return false;
}

/// The nodes to evaluate next; none once the graph is within its limits.
std::vector<NodePtr> overdue(const NodePtr& node) {
  const GraphLock lock;
  if (node->kind != Node::Kind::Pending || is_within_limits(*node)) {
    return {};
  }
  if (reads_borrowed_memory(*node)) {
    return {node};
  }
  Census census(*node);
  node->bound = census.extent;
  return too_large(census.extent) ? frontier_of_best_cut(std::move(census.pending))
                                  : std::vector<NodePtr>();
}

}  // namespace

bool is_within_limits(Node& node) { return !too_large(node.bound) && !reads_borrowed_memory(node); }

int64_t largest_step(Node& node) {
  const Census census(node);
  return static_cast<int64_t>(std::ranges::max(census.pending, {}, &Node::bytes)->bytes());
}

bool reads_gpu(Node& node) {
  return std::ranges::any_of(Census(node).pending, [](Node* step) {
    return std::ranges::any_of(step->inputs(), [](const Node::Input& input) {
      return input.node->kind != Node::Kind::Constant && !input.node->backend.device().is_host();
    });
  });
}

void limit_growth(const NodePtr& node) {
  for (std::vector<NodePtr> nodes; !(nodes = overdue(node)).empty();) {
    evaluate_in_groups(std::move(nodes));
  }
}

}  // namespace skr
