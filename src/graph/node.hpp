#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "graph/graph_lock.hpp"
#include "graph/recipe.hpp"
#include "memory/buffer.hpp"
#include "memory/intrusive_list.hpp"
#include "plan/backend.hpp"
#include "plan/fft_plan.hpp"

namespace skr {

struct Node;
using NodePtr = std::shared_ptr<Node>;

/// A view of one version of an array's contents.
struct Source {
  Source() = default;
  Source(NodePtr whole, Layout part) : node(std::move(whole)), view(std::move(part)) {}

  NodePtr node;
  Layout view;  ///< of the node's elements in row-major order
};

/// One version of an array's contents, in row-major order: either data or the recipe for it.
///
/// A node's value changes only by a write in place, which first makes sure that no pending reader
/// can tell. The fields that aren't const or atomic belong to the GraphLock.
struct Node : std::enable_shared_from_this<Node> {
  enum class Kind : uint8_t {
    Data,      ///< in `home`, `away` or both
    Constant,  ///< `bits` everywhere; one of rank 0 stays so when it is also given memory
    Counter,   ///< each element's position, as i64; only ever an input
    Pending,   ///< `recipe` of `inputs`
  };

  /// An edge of the graph, listed among its source's readers.
  struct Input : Source {
    Input(NodePtr read, const Layout& part, Node& by)
        : Source{std::move(read), part},
          is_whole(view.offset == 0 && view.shape == node->shape && view.is_dense()),
          reader(&by) {}

    bool is_part() const { return !is_whole && view.count() < node->count; }

    bool is_whole;  ///< it is its node itself, rather than a rearrangement or a part
    Node* reader;
    Input** link = nullptr;
    Input* next = nullptr;
  };
  static constexpr size_t most_inputs = 3;

  Node(Kind initial, Backend& owner, DType element_type, const Dims& extents,
       const Recipe& rule = {})
      : backend(owner),
        type(element_type),
        shape(extents),
        count(element_count(extents)),
        recipe(rule),
        kind(initial) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  Backend& backend;
  const DType type;
  const Dims shape;
  const int64_t count;
  const Recipe recipe;
  /// For a Window: its plan, with no addresses. It is set before the node has inputs.
  std::unique_ptr<const CorrelationPlan> window;
  /// The same for an Fft.
  std::unique_ptr<const Fourier> fourier;
  size_t bytes() const { return static_cast<size_t>(count * size_of(type)); }

  // Where the value is.
  Kind kind;
  ScalarBits bits{};
  std::shared_ptr<Buffer> home;  ///< on `backend`
  std::shared_ptr<Buffer> away;  ///< an equal copy on another device
  bool has_memory() const { return home || away; }
  /// Whichever of the two is on the host, or null.
  Buffer* host_memory() const {
    Buffer* buffer = backend.device().is_host() ? home.get() : away.get();
    return buffer != nullptr && buffer->memory().device().is_host() ? buffer : nullptr;
  }
  /// How often the host has used a tiny part of a GPU's node since the GPU last used more than
  /// that.
  int64_t tiny_uses = 0;
  /// How many small gathers have read it since it had this `revision`.
  int64_t small_gathers = 0;
  uint64_t gathered_revision = 0;
  /// How many round trips cost about as much as moving it all would.
  int64_t price_of_moving() const {
    constexpr size_t bytes_worth_a_round_trip = 256 * KiB;
    constexpr int64_t allowance = 32;  // more than a stencil's boundary conditions take each step
    return allowance + static_cast<int64_t>(bytes() / bytes_worth_a_round_trip);
  }
  /// From then on the host's reads and writes use `away`, and a write drops `home`.
  bool prefers_host() const { return tiny_uses > price_of_moving() && borrows == 0; }

  // Who may change it, and who could tell.
  /// Changes before and after each write in place, so it is odd during one.
  uint64_t revision = 0;
  /// While there are any, `home` stays the storage's memory and may change behind Skerry's back.
  int borrows = 0;
  /// A storage has this as its current version.
  std::atomic<bool> named = false;
  IntrusiveList<Input> readers;
  /// No reader has reached outside these positions since there were last none.
  int64_t lowest_read = 0;
  int64_t highest_read = 0;

  // For graph/orphans.hpp. The first can be read without the lock by the node's last owner.
  bool was_orphaned = false;
  uint64_t orphaned_at = 0;
  Node** link = nullptr;
  Node* next = nullptr;

  // For the scheduler.
  uint64_t serial = 0;  ///< larger than those of its inputs
  Lineage lineage;
  bool awaits_shifts() const { return kind == Kind::Pending && lineage.has_shifts; }
  /// A probe of a time loop evaluates the whole array, since computing only the probe would need
  /// another kernel for each step since the last cut.
  bool is_time_loop() const {
    constexpr int32_t longest_cheap_graph = 8;
    return awaits_shifts() && lineage.size > longest_cheap_graph;
  }
  /// Inside other nodes' passes. A pass that computes a part adds a fraction.
  float times_computed = 0;
  Hold hold = Hold::None;
  const void* maker = nullptr;  ///< the thread
  /// Scratch for a walk over the graph: `visit_value` is this walk's if `visit` is its number.
  uint64_t visit = 0;
  size_t visit_value = 0;
  static uint64_t new_visit();

  /// Only while it is pending or pinned.
  std::span<const Input> inputs() const { return {inputs_.data(), inputs_.size()}; }
  /// A pin keeps a pending node's inputs, so that they can be read without the lock.
  void pin() { ++pins_; }
  void unpin();

  /// Records that its storage has let go of it, while something else hasn't.
  void lose_name();
  /// Gives a node from start_pending its next input. Under the GraphLock.
  void add_input(NodePtr source, const Layout& view);
  /// Records that the value has been computed into `buffer`, and lets go of the inputs.
  void publish(std::shared_ptr<Buffer> buffer);

 private:
  void unlink_inputs();
  void estimate_lineage();

  int pins_ = 0;
  SmallVector<Input, most_inputs> inputs_;  // never more, so they stay where their lists point
};

inline bool is_pending(const Node& node) {
  const GraphLock lock;
  return node.kind == Node::Kind::Pending;
}

/// Whether the host would be done with the view, transfer included, before a GPU could report back.
inline bool is_tiny(const Layout& view) {
  return view.count() <= 1024 && view.highest() - view.lowest() < int64_t{1} << 16;
}

/// The same, given that the host has the contents already.
inline bool is_small(const Layout& view) { return view.count() <= 1 << 14; }

/// Whether the view is a small part of a large node, such as a row or a column.
inline bool is_strip(const Layout& view, const Node& node) {
  const int64_t count = view.count();
  return node.count >= 1 << 16 && count > 1 && count <= node.count / 16 && is_small(view);
}

inline Source whole(NodePtr node) {
  const Dims& shape = node->shape;
  return {std::move(node), Layout::dense(shape)};
}

NodePtr make_constant(Backend& backend, DType type, const Dims& shape, ScalarBits bits);
NodePtr make_data(Backend& backend, DType type, const Dims& shape, std::shared_ptr<Buffer> buffer);

/// A pending node that has yet to be given its inputs.
NodePtr start_pending(Backend& backend, const Recipe& recipe, const Dims& shape);
NodePtr make_pending(Backend& backend, const Recipe& recipe, const Dims& shape,
                     std::span<Source> inputs);

/// A pending dense copy of `source`, cast to `type`.
NodePtr make_copy(Backend& backend, DType type, Source source);

}  // namespace skr
