#pragma once

#include <unordered_map>

#include "graph/node.hpp"

namespace skr {

/// What passes that haven't run would have changed, for `explain`.
struct Forecast {
  bool has_stored(const Node& node) const { return stored.contains(&node); }

  std::unordered_map<const Node*, NodePtr> stored;
  std::unordered_map<const Node*, float> times_computed;
};

/// The pending nodes of one back end under some roots, and what they read, as they were at one
/// moment. It takes the GraphLock only to start and to end, so passes are formed outside it.
class Subgraph {
 public:
  static constexpr int32_t none = -1;

  struct Item {
    Node* node = nullptr;
    Node::Kind kind = Node::Kind::Data;
    /// It is pending on this back end. The rest of the fields are only for such items.
    bool is_open = false;
    bool is_named = false;
    bool is_variable = false;
    bool has_shifts = false;
    float times_computed = 0;
    uint64_t serial = 0;
    std::array<int32_t, Node::most_inputs> inputs{};
    /// The newest Reduce that it depends on, or is.
    int32_t reduce = none;
    /// The same for a core. This, `reduce` and `has_shifts` look no further than one.
    int32_t core = none;
    /// Of computing an element from data, in the op table's units.
    int32_t cost = 0;
    /// The item of the data under it, if there is just one.
    int32_t data = none;
    bool reads_several = false;
    /// Of the data under it, counted for each path.
    double data_bytes = 0;
    /// The serial of the newest reader outside the subgraph that no pass has computed, or 0.
    uint64_t read_until = 0;
    /// The same for the oldest that takes a small part of it.
    uint64_t probed_at = 0;
  };

  /// The caller keeps the roots alive.
  Subgraph(Backend& backend, std::span<Node* const> roots, const Forecast* forecast = nullptr);
  Subgraph(const Subgraph&) = delete;
  Subgraph& operator=(const Subgraph&) = delete;
  ~Subgraph() { release(); }

  /// Unpins the nodes, after which their items mean nothing.
  void release() noexcept;

  Backend& backend() const { return backend_; }
  const Item& operator[](int32_t item) const { return items_[static_cast<size_t>(item)]; }
  int32_t size() const { return static_cast<int32_t>(items_.size()); }
  /// The item of each root.
  std::span<const int32_t> roots() const { return roots_; }
  /// The open items, oldest first, so that each comes after its inputs.
  std::span<const int32_t> open() const { return open_; }

 private:
  /// The serial of each open item.
  using Ages = SmallVector<std::pair<uint64_t, int32_t>, 64>;

  int32_t add(Node& node, uint64_t visit, const Forecast* forecast);
  Ages copy(std::span<Node* const> roots, const Forecast* forecast);
  void summarise(int32_t number);

  Backend& backend_;
  SmallVector<Item, 64> items_;
  SmallVector<int32_t, 4> roots_;
  SmallVector<int32_t, 64> open_;
};

/// Other results that this thread has made from the same data and not used yet, which are worth
/// computing in the node's pass. A temporary isn't one, since something has read it.
/// `with_readers` includes those that follow from its pending nodes.
std::vector<NodePtr> companions_of(Node& node, bool with_readers);

/// Whether it is a pending copy whose input holds the same elements in the same order. Under the
/// GraphLock.
bool is_copy_of_data(const Node& node);

/// Whether the device has room to spare for a result that nobody has asked it to store.
bool is_affordable(Backend& backend, size_t bytes);

}  // namespace skr
