#include "schedule/retention.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/interrupt.hpp"
#include "graph/pass.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/growth.hpp"

namespace skr::orphans {
namespace {

/// A result is far smaller than this many times its size.
constexpr double far_larger = 4;
/// The passes for which a routine look spares a new orphan.
constexpr uint64_t grace = 3;

/// What the spared temporaries may hold together, in sizes of the largest.
constexpr double most_spared = 16;

// Under the GraphLock.
bool has_spared = false;
uint64_t next_look = 0;          ///< in passes
int64_t bytes_at_last_look = 0;  ///< or the least that there have been since

/// A named result, and the orphans' bytes that it answers for.
struct Holder {
  Node* node;
  double held = 0;

  double size() const { return static_cast<double>(std::max<size_t>(node->bytes(), 1)); }
};

/// The results that hold each orphan share its bytes, in proportion to their own.
class Holdings {
 public:
  void add(Node& orphan) {
    const uint64_t visit = Node::new_visit();
    std::vector<Node*> named;
    for (std::vector<Node*> open{&orphan}; !open.empty();) {
      const Node& node = *open.back();
      open.pop_back();
      if (node.readers.head == nullptr) {
        return;  // a call is using it
      }
      for (const Node::Input* edge = node.readers.head; edge != nullptr; edge = edge->next) {
        ++work;
        if (std::exchange(edge->reader->visit, visit) != visit) {
          (edge->reader->named ? named : open).push_back(edge->reader);
        }
      }
    }
    double total = 0;
    for (Node* node : named) {
      total += Holder{node}.size();
    }
    for (Node* node : named) {
      Holder& holder = holders.try_emplace(node, Holder{node}).first->second;
      holder.held += static_cast<double>(orphan.bytes()) * (holder.size() / total);
    }
  }

  std::unordered_map<Node*, Holder> holders;
  uint64_t work = 0;
};

/// Leaves out the results that a pass has computed on its way, unless they hold too much. Most are
/// dead temporaries that a collector hasn't found. Which ones those are differs on each trip of a
/// loop, so evaluating them would compile without end.
bool spare_temporaries(std::unordered_map<Node*, Holder>& holders) {
  const auto is_temporary = [](const auto& each) {
    const Holder& holder = each.second;
    return holder.node->times_computed >= 1 && holder.held > holder.size() &&
           holder.held <= most_spared * holder.size();
  };
  double held = 0;
  double largest = 0;
  for (const auto& each : holders) {
    if (is_temporary(each)) {
      held += each.second.held - each.second.size();
      largest = std::max(largest, each.second.size());
    }
  }
  return held <= most_spared * largest && std::erase_if(holders, is_temporary) > 0;
}

/// The results to evaluate, oldest first, so that each frees what the next no longer needs.
std::vector<NodePtr> overdue(Urgency urgency) {
  const GraphLock lock;
  const uint64_t now = Pass::count();
  const bool is_routine = urgency == Urgency::Routine;
  bytes_at_last_look = std::min(bytes_at_last_look, bytes.load());
  const bool is_due = now >= next_look || bytes > bytes_at_last_look + bytes_at_last_look / 4;
  const bool may_spare = is_routine || urgency == Urgency::Polled;
  has_changed = has_changed || (has_spared && !may_spare);
  if (urgency != Urgency::Desperate && (!has_changed || (is_routine && !is_due))) {
    return {};
  }
  has_changed = false;
  Holdings holdings;
  for (Node* orphan = all.head; orphan != nullptr; orphan = orphan->next) {
    if (is_routine && now < orphan->orphaned_at + grace) {
      has_changed = true;
    } else if (!orphan->named) {
      holdings.add(*orphan);
    }
  }
  // A pass takes far longer than a step of the search, so looking stays a small part of the time.
  next_look = now + 1 + holdings.work / 4;
  bytes_at_last_look = bytes;
  has_spared = may_spare && spare_temporaries(holdings.holders);

  double excess = 0;
  double bound = most_excess;
  for (const auto& [node, holder] : holdings.holders) {
    bound = std::max(bound, 2 * std::min(holder.held, holder.size()));
    excess += std::max(holder.held - holder.size(), 0.0);
  }
  const double ratio = urgency == Urgency::Desperate || excess > bound ? 1.01 : far_larger;
  std::vector<NodePtr> nodes;
  for (const auto& [node, holder] : holdings.holders) {
    if (holder.held < ratio * holder.size()) {
      continue;
    }
    // A corner of a broadcast product may have to store all of it first.
    if (const Census census(*node);
        static_cast<double>(census.largest_step) <=
        8 * std::max(holder.held, static_cast<double>(census.data_bytes))) {
      // Null if another thread is destroying it.
      if (NodePtr owned = node->weak_from_this().lock()) {
        nodes.push_back(std::move(owned));
      }
    }
  }
  std::ranges::sort(nodes, {}, &Node::serial);
  return nodes;
}

}  // namespace

void release(Urgency urgency) noexcept {
  thread_local bool running = false;  // evaluating may run out of memory too
  if (running || (urgency != Urgency::Desperate && bytes <= allowance)) {
    return;
  }
  running = true;
  std::optional<Uninterrupted> uninterrupted;
  if (urgency == Urgency::Desperate) {
    uninterrupted.emplace();  // or an interrupt would be reported as a lack of memory
  }
  try {
    for (NodePtr& node : overdue(urgency)) {
      if (!try_to_evaluate(std::exchange(node, nullptr),
                           "it kept far more data alive than its own size")) {
        check_interrupt();
      }
    }
  } catch (const std::exception&) {
    const GraphLock lock;
    has_changed = true;
  }
  running = false;
}

}  // namespace skr::orphans
