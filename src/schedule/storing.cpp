// Which of the nodes that a pass reads are better stored than computed where they are used.
#include <algorithm>

#include "schedule/fuser.hpp"

namespace skr {
namespace {

// In the units of the op table's costs.
/// A node is stored once the work spent recomputing it would have paid for that.
constexpr double storing_cost = 24;
/// The dearest node that is computed again for every element that it is broadcast to.
constexpr int broadcast_allowance = 6;

}  // namespace

bool Fuser::has_room_for(const Node& node) {
  draft_.depends_on_room = true;
  return is_affordable(node.backend, node.bytes() / 2);
}

/// Whether no saving in time is worth storing it: a large product of broadcasts, or a result that
/// would fill the device.
bool Fuser::is_vast(const Item& item) {
  const size_t bytes = item.node->bytes();
  return bytes > 64 * MiB &&
         ((item.data_bytes > 0 && static_cast<double>(bytes) > 16 * item.data_bytes) ||
          !has_room_for(*item.node));
}

/// The elements that a use computes. A pass over rows computes what is the same along a row once.
double Fuser::work_of(const Use& use) const {
  const auto positions = static_cast<double>(program_.positions_in(use.box));
  const bool is_uniform =
      job_.form == Job::Form::Rows && !use.position && use.view.strides.back() == 0;
  return is_uniform ? positions / static_cast<double>(use.view.shape.back()) : positions;
}

/// Stores the node in this pass, if one of its uses is all of it in order.
bool Fuser::ride(int32_t item) {
  if (!job_.takes_riders || stored_.size() >= most_stores) {
    return false;
  }
  for (int32_t number = demand(item).first; number != Subgraph::none;
       number = use_at(number).next) {
    const Use& use = use_at(number);
    if (use.position || (use.box != 0 && job_.form != Job::Form::Stencil)) {
      continue;
    }
    Layout view = use.view;
    if (job_.form == Job::Form::Rows && view.strides.back() == 0) {
      view.shape.back() = 1;
    }
    if (view.count() == graph_[item].node->count && view.is_dense()) {
      stored_.push_back({item, use.value, use.box, use.view.strides});
      return true;
    }
  }
  return false;
}

/// Whether a pass that computes a core on the way to something else should store it too.
bool Fuser::is_core_worth_keeping(int32_t item) {
  constexpr int64_t most_products_bound_by_memory = 64;
  const Item& found = graph_[item];
  return !demand(item).is_root &&
         (found.read_until != 0 || found.times_computed > 0 || found.is_variable ||
          (found.is_named && found.node->recipe.place > most_products_bound_by_memory));
}

/// Null if this pass is to compute it. `work` is the elements that its uses would.
const char* Fuser::reason_to_store(int32_t item, double work, bool is_broadcast) {
  const Item& found = graph_[item];
  const Demand& wanted = demand(item);
  const Recipe::Primitive primitive = found.node->recipe.primitive;
  if (wanted.is_goal && !wanted.is_root) {
    return "it is wanted too, and has another shape than the result that reads it";
  }
  if (primitive == Recipe::Primitive::Reduce && job_.form != Job::Form::Rows) {
    return "it is a reduction, and the pass that reads it doesn't run along its rows";
  }
  const double times_over = work / static_cast<double>(found.node->count);
  if (is_broadcast && found.cost > broadcast_allowance) {
    return "it is costly, and would be computed again for each repeat of a broadcast";
  }
  if (!is_broadcast && (times_over - 1) * found.cost >= storing_cost && !is_vast(found)) {
    return "it is costly, and is read at places that the next pass can't hold together";
  }
  if (wanted.is_root) {
    return nullptr;
  }
  // Riding costs only the write, which soon pays if it saves reading several large arrays.
  const double spent = static_cast<double>(found.times_computed - wanted.inherited) * found.cost;
  const bool saves_reads =
      found.reads_several && found.data_bytes > 1.25 * static_cast<double>(found.node->bytes());
  if (spent >= storing_cost / (saves_reads ? 2 : 1) && !is_vast(found)) {
    return ride(item) || spent < storing_cost ? nullptr : "several passes have computed it already";
  }
  constexpr int64_t shortest_row_worth_keeping = 16;
  const bool is_cheap_to_keep = primitive == Recipe::Primitive::Reduce && found.is_named &&
                                job_.shape.back() >= shortest_row_worth_keeping;
  if (found.is_variable || is_cheap_to_keep) {
    ride(item);
  }
  return nullptr;
}

}  // namespace skr
