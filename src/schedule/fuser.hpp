#pragma once

#include "schedule/draft.hpp"
#include "schedule/program.hpp"
#include "schedule/subgraph.hpp"

namespace skr {

/// What one pass is to compute.
struct Job {
  enum class Form : uint8_t {
    /// Each position on its own. A value that is read at several places is computed for each.
    Map,
    /// The shape is a torus, on which such a value is computed once and shifted.
    Stencil,
    /// As Map, with reductions along the last axis.
    Rows,
    /// As Map, before or after a core, so its axes stay as they are.
    Core,
  };
  enum class Role : uint8_t {
    Read,      ///< as any input is, so it may need a pass of its own
    Computed,  ///< in this pass, for the caller to store
    Stored,
  };
  struct Root {
    int32_t item;
    /// It has the job's shape, or in a stencil that of the node, which sits in the middle.
    Layout view;
    Role role;
  };

  Form form = Form::Map;
  Dims shape;
  SmallVector<Root, 2> roots;
  /// The pass may also store nodes that it computes on the way, rather than be cut there.
  bool takes_riders = false;
  /// The item of the core that the pass computes.
  int32_t core = Subgraph::none;
};

constexpr size_t most_stores = 16;

/// The expression's shape may have some of the job's axes split in two.
Draft fuse(const Subgraph& graph, const Job& job);

/// Turns a subgraph into one expression.
///
/// It goes from the newest node to the oldest. By the time that it comes to a node, it knows every
/// use that the pass makes of it: which elements, at which positions. It then composes those maps
/// with the node's own edges, which gives the uses of its inputs.
class Fuser {
 public:
  Fuser(const Subgraph& graph, const Job& job, bool may_split, Draft& draft);

  /// If it gives a shape, the job would do better with that one.
  std::optional<Dims> run();

 private:
  using Value = Program::Value;
  using Item = Subgraph::Item;

  struct Use {
    /// What the positions of `box` read. With a `position`, all that they might.
    Layout view;
    uint16_t box = 0;
    Value value = 0;
    /// A value that is the offset from the view's first element.
    std::optional<Value> position;
    int32_t next = Subgraph::none;
  };

  struct Demand {
    int32_t first = Subgraph::none;
    /// The most times that one of its readers has been computed before.
    float inherited = 0;
    bool is_goal = false;
    bool is_root = false;
  };

  struct Stored {
    int32_t item;
    Value value;
    uint16_t box;
    Dims strides;
  };

  // In fuser.cpp.
  Demand& demand(int32_t item) { return demands_[static_cast<size_t>(item)]; }
  Use& use_at(int32_t number) { return uses_[static_cast<size_t>(number)]; }
  Value request(int32_t item, Layout view, uint16_t box, std::optional<Value> position = {});
  void add_root(const Job::Root& root);
  void settle(int32_t item);
  void load(int32_t item, const Use& use);
  void take_core(int32_t item);
  int64_t start_of(const Dims& strides, uint16_t box) const;
  void stage(int32_t item);
  Box centred(const Dims& extents) const;
  std::optional<Dims> shift_of(const Use& use, const Box& home) const;
  void obstruct(int32_t item, const char* reason);

  // In storing.cpp.
  bool has_room_for(const Node& node);
  bool is_vast(const Item& item);
  double work_of(const Use& use) const;
  const char* reason_to_store(int32_t item, double work, bool is_broadcast);
  bool ride(int32_t item);
  bool is_core_worth_keeping(int32_t item);

  // In expansion.cpp. Each defines the use's value, or else reports an obstacle.
  void expand(int32_t item, Use use);
  bool expand_map(const Item& item, const Use& use);
  bool expand_parts(const Item& item, const Use& use);
  void pick_from_parts(const Item& item, Value position, const Use& use);
  void expand_reduce(int32_t item, const Use& use);
  std::optional<Layout> view_through(const Node& node, size_t input, const Use& use);
  Value position_of(const Use& use);
  Value input_at(const Item& item, size_t input, Value position, uint16_t box);

  const Subgraph& graph_;
  const Job& job_;
  const bool may_split_;
  Draft& draft_;
  Program program_;
  SmallVector<Demand, 24> demands_;
  SmallVector<Use, 16> uses_;
  SmallVector<Stored, 2> stored_;
  std::optional<Dims> finer_;
};

}  // namespace skr
