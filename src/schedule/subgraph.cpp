#include "schedule/subgraph.hpp"

#include <algorithm>
#include <utility>

#include "base/settings.hpp"

namespace skr {
namespace {

// In the units of the op table's costs.
constexpr int load_cost = 2;
constexpr int gather_cost = 8;
constexpr int reduce_cost = 24;
constexpr int core_cost = 24;
constexpr int highest_cost = 1000;

/// Readers are listed newest first, and long lists are of temporaries that await a collector.
constexpr int most_readers_searched = 16;
/// More results than these are a batch, which a program may be going through one at a time.
constexpr size_t most_sharing_work = 11;
constexpr size_t most_sharing_data = 3;

int own_cost(const Recipe& recipe) {
  switch (recipe.primitive) {
    case Recipe::Primitive::Map: return cost_of(recipe.op, recipe.working);
    case Recipe::Primitive::Join:
    case Recipe::Primitive::Patch: return 1;
    case Recipe::Primitive::Gather: return gather_cost;
    case Recipe::Primitive::Reduce: return reduce_cost;
    case Recipe::Primitive::Window:
    case Recipe::Primitive::Fft: return core_cost;
  }
  return 0;
}

/// Calls `use` on the node's newest readers that no pass has computed.
template <class Use>
void for_each_fresh_reader(const Node& node, const Use& use) {
  int left = most_readers_searched;
  for (const Node::Input* edge = node.readers.head; edge != nullptr && left > 0;
       edge = edge->next) {
    if (edge->reader->times_computed > 0) {
      left -= 4;
    } else {
      --left;
      use(*edge->reader);
    }
  }
}

bool can_share_a_pass(const Node& node, const Node& other) {
  const bool is_alike = node.lineage.has_shifts && node.shape.size() == other.shape.size() &&
                        other.count < 2 * node.count && node.count < 2 * other.count;
  return &other.backend == &node.backend && !node.recipe.is_core() && !other.recipe.is_core() &&
         (other.shape == node.shape || is_alike);
}

/// Reading what it copies is as good as reading it, so storing it saves no later pass anything.
bool is_plain_copy(const Node& node) {
  return is_copy_of_data(node) && node.hold == Hold::None && node.inputs()[0].is_whole;
}

/// Finds what else reads the graph under a node. Under the GraphLock.
class Search {
 public:
  explicit Search(Node& node) : node_(node) {
    see(node);
    for (; under_ < seen_.size(); ++under_) {
      if (const Node& each = *seen_[under_]; each.kind == Node::Kind::Pending) {
        for (const Node::Input& input : each.inputs()) {
          see(*input.node);
        }
      }
    }
  }

  /// Adds the results that follow from its nodes of one kind, unless there are more than `most`.
  void add_results_over(Node::Kind kind, size_t most, std::vector<NodePtr>& found) {
    const auto see_reader = [&](Node& reader) { see(reader); };
    size_t next = seen_.size();
    for (size_t i = 0; i < under_; ++i) {
      if (seen_[i]->kind == kind) {
        for_each_fresh_reader(*seen_[i], see_reader);
      }
    }
    const size_t before = found.size();
    for (; next < seen_.size(); ++next) {
      Node& other = *seen_[next];
      for_each_fresh_reader(other, see_reader);
      const bool is_result = other.named.load(std::memory_order_relaxed) &&
                             (other.readers.head == nullptr || other.hold == Hold::Variable);
      if (is_result && other.maker == node_.maker && can_share_a_pass(node_, other) &&
          !is_plain_copy(other)) {
        // Null if another thread is destroying it.
        if (NodePtr owned = other.weak_from_this().lock()) {
          found.push_back(std::move(owned));
        }
      }
    }
    if (found.size() - before > most) {
      found.resize(before);
    }
  }

 private:
  void see(Node& other) {
    constexpr size_t most_searched = 1024;
    if (other.kind != Node::Kind::Constant && seen_.size() < most_searched &&
        std::exchange(other.visit, visit_) != visit_) {
      seen_.push_back(&other);
    }
  }

  Node& node_;
  const uint64_t visit_ = Node::new_visit();
  SmallVector<Node*, 32> seen_;
  size_t under_ = 0;  ///< how many of those are the node and what it reads
};

}  // namespace

Subgraph::Subgraph(Backend& backend, std::span<Node* const> roots, const Forecast* forecast)
    : backend_(backend) {
  // Nothing may fail between pinning the nodes and putting them in the order to unpin them.
  Ages by_age = copy(roots, forecast);
  if (!std::ranges::is_sorted(by_age)) {
    std::ranges::sort(by_age, {}, [](const auto& each) { return each.first; });
  }
  std::ranges::transform(by_age, open_.begin(), [](const auto& each) { return each.second; });
  for (const int32_t item : open_) {
    summarise(item);
  }
}

void Subgraph::release() noexcept {
  if (open_.empty()) {
    return;
  }
  // Oldest first, since a node's inputs may end with its last pin.
  const GraphLock lock;
  for (const int32_t item : open_) {
    (*this)[item].node->unpin();
  }
  open_.clear();
}

int32_t Subgraph::add(Node& node, uint64_t visit, const Forecast* forecast) {
  if (node.visit == visit) {
    return static_cast<int32_t>(node.visit_value);
  }
  Item& item = items_.emplace_back();
  node.visit = visit;
  node.visit_value = items_.size() - 1;
  item.node = &node;
  item.kind = node.kind;
  item.times_computed = node.times_computed;
  if (forecast != nullptr && node.kind == Node::Kind::Pending) {
    item.kind = forecast->has_stored(node) ? Node::Kind::Data : node.kind;
    const auto more = forecast->times_computed.find(&node);
    item.times_computed += more != forecast->times_computed.end() ? more->second : 0;
  }
  item.is_open = item.kind == Node::Kind::Pending && &node.backend == &backend_;
  if (item.is_open) {
    item.serial = node.serial;
    item.is_named = node.named.load(std::memory_order_relaxed);
    item.is_variable = item.is_named && node.hold == Hold::Variable;
    open_.push_back(size() - 1);
  }
  return size() - 1;
}

Subgraph::Ages Subgraph::copy(std::span<Node* const> roots, const Forecast* forecast) {
  const GraphLock lock;
  const uint64_t visit = Node::new_visit();
  for (Node* root : roots) {
    roots_.push_back(add(*root, visit, forecast));
  }
  for (size_t next = 0; next < open_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const auto item = static_cast<size_t>(open_[next]);
    for (size_t k = 0; const Node::Input& input : items_[item].node->inputs()) {
      const int32_t read = add(*input.node, visit, forecast);
      items_[item].inputs[k++] = read;
    }
  }
  Ages ages;
  for (size_t i = open_.size(); i-- > 0;) {
    ages.emplace_back((*this)[open_[i]].serial, open_[i]);
  }
  for (const int32_t number : open_) {
    Item& item = items_[static_cast<size_t>(number)];
    item.node->pin();
    for_each_fresh_reader(*item.node, [&](const Node& reader) {
      if (reader.visit != visit) {
        item.read_until = std::max(item.read_until, reader.serial);
        item.probed_at = reader.count <= item.node->count / 4 ? reader.serial : item.probed_at;
      }
    });
  }
  return ages;
}

void Subgraph::summarise(int32_t number) {
  Item& item = items_[static_cast<size_t>(number)];
  const Node& node = *item.node;
  const auto newer = [&](int32_t a, int32_t b) {
    return b == none || (a != none && (*this)[a].serial > (*this)[b].serial) ? a : b;
  };
  int cost = 0;
  item.has_shifts = node.recipe.assembles();
  for (size_t k = 0; k < node.inputs().size(); ++k) {
    const Item& input = (*this)[item.inputs[k]];
    const Node::Input& edge = node.inputs()[k];
    if (input.kind == Node::Kind::Constant ||
        (k > 0 && item.inputs[k] == item.inputs[k - 1] && edge.view == node.inputs()[k - 1].view)) {
      continue;
    }
    const bool is_data = !input.is_open && input.kind != Node::Kind::Counter;
    const int each = is_data ? load_cost : input.cost;
    cost = node.recipe.assembles() ? std::max(cost, each) : cost + each;
    item.data_bytes += is_data ? static_cast<double>(input.node->bytes()) : input.data_bytes;
    const int32_t data = is_data ? item.inputs[k] : input.data;
    item.reads_several = item.reads_several || input.reads_several ||
                         (data != none && item.data != none && data != item.data);
    item.data = data != none ? data : item.data;
    if (input.is_open && !node.recipe.is_core()) {
      item.has_shifts = item.has_shifts || input.has_shifts || edge.is_part();
      item.reduce = newer(item.reduce, input.reduce);
      item.core = newer(item.core, input.core);
    }
  }
  item.cost = std::clamp(cost + own_cost(node.recipe), 1, highest_cost);
  if (node.recipe.primitive == Recipe::Primitive::Reduce) {
    item.reduce = number;
  } else if (node.recipe.is_core()) {
    item.core = number;
  }
}

std::vector<NodePtr> companions_of(Node& node, bool with_readers) {
  std::vector<NodePtr> found;
  {
    const GraphLock lock;
    Search search(node);
    search.add_results_over(Node::Kind::Pending, with_readers ? most_sharing_work : 0, found);
    search.add_results_over(Node::Kind::Data, most_sharing_data, found);
  }
  while (!found.empty() && !is_affordable(node.backend, (found.size() + 1) * node.bytes())) {
    found.pop_back();
  }
  return found;
}

bool is_copy_of_data(const Node& node) {
  if (node.kind != Node::Kind::Pending || node.recipe.primitive != Recipe::Primitive::Map ||
      node.recipe.op != Op::copy) {
    return false;
  }
  const Source& input = node.inputs()[0];
  const Node& original = *input.node;
  return original.type == node.type && &original.backend == &node.backend &&
         original.kind == Node::Kind::Data && original.count == node.count &&
         input.view.count() == node.count && input.view.is_dense();
}

bool is_affordable(Backend& backend, size_t bytes) {
  const size_t capacity =
      std::min(static_cast<size_t>(backend.capacity()), settings::memory_limit());
  const bool is_worth_asking = bytes > capacity / 1024;
  const auto live = static_cast<size_t>(
      is_worth_asking ? backend.memory().pool(MemoryKind::Device).usage().live : 0);
  return live < capacity && bytes <= (capacity - live) / 4;
}

}  // namespace skr
