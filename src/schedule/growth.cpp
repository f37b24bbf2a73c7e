#include "schedule/growth.hpp"

#include <algorithm>
#include <utility>

#include "schedule/evaluate.hpp"
#include "schedule/planner.hpp"

namespace skr {
namespace {

constexpr int most_plain_nodes = 96;

/// A stencil's graph grows to twice what a pass holds, so that the newer half shows which values
/// its loop carries.
int size_limit(const Node& node) {
  const Lineage& lineage = node.lineage;
  if (!lineage.has_shifts) {
    return most_plain_nodes;
  }
  if (node.count <= largest_unstaged && lineage.capacity == 0) {
    return most_plain_nodes / 2;
  }
  return lineage.capacity == 0 ? 256 : std::clamp(2 * lineage.capacity, most_plain_nodes, 512);
}

/// Replaces the graph's estimates with counts, and returns what to evaluate if it is too large.
Obstacles overdue(Node& node, int capacity) {
  Node* const root = &node;
  const Subgraph graph(node.backend, {&root, 1});
  Obstacles elsewhere{{}, "another device reads it"};
  int size = 0;
  int limit = 0;
  {
    const GraphLock lock;
    for (int32_t item = 0; item < graph.size(); ++item) {
      if (Node& other = *graph[item].node;
          !graph[item].is_open && other.kind == Node::Kind::Pending) {
        size += other.lineage.size;
        elsewhere.nodes.push_back(other.shared_from_this());
      }
    }
    for (const int32_t item : graph.open()) {
      Lineage& lineage = graph[item].node->lineage;
      lineage.size = ++size;
      lineage.has_shifts = graph[item].has_shifts;
      lineage.capacity = capacity > 0 ? static_cast<int16_t>(capacity) : lineage.capacity;
    }
    if (node.kind != Node::Kind::Pending || size <= size_limit(node)) {
      return {};
    }
    limit = node.lineage.has_shifts && node.lineage.capacity > 0 ? node.lineage.capacity : size;
  }
  return !elsewhere.empty() ? elsewhere : cut(graph, std::min(limit, size - size / 8 - 1));
}

}  // namespace

bool reads_borrowed_memory(const Node& node) {
  return std::ranges::any_of(node.inputs(), [](const Node::Input& input) {
    // A part cut out on another device is one step away from its source.
    const auto cut_from = input.node->inputs();
    return input.node->borrows > 0 || (cut_from.size() == 1 && cut_from[0].node->borrows > 0);
  });
}

bool is_within_limits(const Node& node) {
  return node.lineage.size <= size_limit(node) && !reads_borrowed_memory(node);
}

Census::Census(Node& root) {
  const uint64_t visit = Node::new_visit();
  for (std::vector<Node*> open{&root}; !open.empty();) {
    const Node& node = *open.back();
    open.pop_back();
    largest_step = std::max(largest_step, static_cast<int64_t>(node.bytes()));
    for (const Node::Input& input : node.inputs()) {
      Node& read = *input.node;
      if (read.kind == Node::Kind::Constant || std::exchange(read.visit, visit) == visit) {
        continue;
      }
      reads_gpu = reads_gpu || !read.backend.device().is_host();
      if (read.kind == Node::Kind::Pending) {
        open.push_back(&read);
      } else if (read.kind == Node::Kind::Data) {
        data_bytes += static_cast<int64_t>(read.bytes());
      }
    }
  }
}

void limit_growth(const NodePtr& node) {
  bool is_urgent = false;
  {
    const GraphLock lock;
    if (node->kind != Node::Kind::Pending || is_within_limits(*node)) {
      return;
    }
    is_urgent = reads_borrowed_memory(*node);
  }
  if (is_urgent) {
    return evaluate(node, "it reads borrowed memory, which may change");
  }
  for (int capacity = 0;;) {
    Obstacles older = overdue(*node, capacity);
    if (older.empty()) {
      return;
    }
    capacity = evaluate_all(std::move(older));
  }
}

}  // namespace skr
