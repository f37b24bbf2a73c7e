#include "schedule/fuser.hpp"

#include <algorithm>
#include <cstdlib>

namespace skr {
namespace {

/// Far beyond what a pass holds, and far within what a step's numbers do.
constexpr size_t most_values = 16384;
constexpr int most_uses = 128;

/// The job under a shape that has some of its axes split.
Job with_shape(const Job& job, const Dims& shape) {
  Job finer = job;
  finer.shape = shape;
  for (Job::Root& root : finer.roots) {
    root.view = reshaped(root.view, shape).value();  // NOLINT(bugprone-unchecked-optional-access)
  }
  return finer;
}

}  // namespace

Draft fuse(const Subgraph& graph, const Job& job) {
  Draft draft;
  std::optional<Dims> finer = Fuser(graph, job, job.form == Job::Form::Map, draft).run();
  if (!finer) {
    return draft;
  }
  while (finer) {
    draft = {};
    finer = Fuser(graph, with_shape(job, *finer), true, draft).run();
  }
  if (!draft.obstacles.empty()) {
    draft = {};
    Fuser(graph, job, false, draft).run();
  }
  return draft;
}

Fuser::Fuser(const Subgraph& graph, const Job& job, bool may_split, Draft& draft)
    : graph_(graph),
      job_(job),
      may_split_(may_split),
      draft_(draft),
      program_(draft.expression),
      demands_(static_cast<size_t>(graph.size())) {
  draft.expression.shape = job.shape;
}

std::optional<Dims> Fuser::run() {
  if (job_.roots[0].role == Job::Role::Stored) {
    for (const int32_t item : graph_.roots()) {
      demand(item).is_goal = true;
    }
  }
  for (const Job::Root& root : job_.roots) {
    add_root(root);
  }
  for (size_t i = graph_.open().size(); i-- > 0 && !finer_;) {
    settle(graph_.open()[i]);
  }
  for (int32_t item = 0; item < graph_.size() && !finer_; ++item) {
    if (!graph_[item].is_open) {
      settle(item);
    }
  }
  if (finer_ || !draft_.obstacles.empty()) {
    return finer_;
  }
  for (uint16_t& value : draft_.values) {
    value = program_.finish(value);
  }
  for (Stored& each : stored_) {
    const uint16_t step = program_.finish(each.value);
    Operand& target = draft_.expression.add_store(step, nullptr, std::move(each.strides),
                                                  program_.finish_box(each.box));
    target.start = start_of(target.strides, each.box);
    draft_.bindings.stored.push_back(each.item);
  }
  return std::nullopt;
}

void Fuser::add_root(const Job::Root& root) {
  const uint16_t box =
      job_.form == Job::Form::Stencil ? program_.number_of(centred(root.view.shape)) : 0;
  const Value value = request(root.item, root.view, box);
  demand(root.item).is_root = root.role != Job::Role::Read;
  if (root.role == Job::Role::Stored) {
    stored_.push_back({root.item, value, box, root.view.strides});
  } else {
    draft_.values.push_back(value);
  }
}

Fuser::Value Fuser::request(int32_t item, Layout view, uint16_t box,
                            std::optional<Value> position) {
  const Node& node = *graph_[item].node;
  if (graph_[item].kind == Node::Kind::Constant) {
    draft_.constants.resize(draft_.expression.scalars.size(), Subgraph::none);
    draft_.constants.push_back(item);
    return program_.scalar(node.type, node.bits);
  }
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    view.strides[axis] = view.shape[axis] == 1 ? 0 : view.strides[axis];
  }
  int32_t& first = demand(item).first;
  for (int32_t known = first; known != Subgraph::none; known = use_at(known).next) {
    if (const Use& use = use_at(known);
        use.box == box && use.position == position && use.view == view) {
      return use.value;
    }
  }
  const Value value = program_.add({});
  uses_.push_back({std::move(view), box, value, position, first});
  first = static_cast<int32_t>(uses_.size() - 1);
  return value;
}

void Fuser::obstruct(int32_t item, const char* reason) {
  if (draft_.obstacles.empty() || draft_.obstacles.back() != item) {
    draft_.reason = draft_.obstacles.empty() ? reason : draft_.reason;
    draft_.obstacles.push_back(item);
  }
}

void Fuser::settle(int32_t item) {
  if (demand(item).first == Subgraph::none) {
    return;
  }
  const Item& found = graph_[item];
  if (found.kind == Node::Kind::Pending && !found.is_open) {
    return obstruct(item, "another device reads it");
  }
  if (found.core == item) {
    return take_core(item);
  }
  if (job_.form == Job::Form::Stencil && found.kind != Node::Kind::Counter) {
    stage(item);
  }
  if (!found.is_open) {
    for (int32_t use = demand(item).first; use != Subgraph::none; use = use_at(use).next) {
      load(item, use_at(use));
    }
    return;
  }
  double work = 0;
  bool is_broadcast = false;
  int uses = 0;
  for (int32_t use = demand(item).first; use != Subgraph::none; use = use_at(use).next, ++uses) {
    const double each = work_of(use_at(use));
    work += each;
    is_broadcast = is_broadcast || each > static_cast<double>(found.node->count);
  }
  if (uses > most_uses || program_.size() > most_values) {
    return obstruct(item, "it is read in too many ways for one pass");
  }
  if (const char* reason = reason_to_store(item, work, is_broadcast)) {
    return obstruct(item, reason);
  }
  // A small pass costs as much as this many elements.
  const double least_work = graph_.backend().device().is_host() ? 1 << 14 : 1 << 20;
  const double share = std::max(work, least_work) / static_cast<double>(found.node->count);
  draft_.bindings.computed.push_back({item, static_cast<float>(std::min(share, 1.0))});
  for (size_t k = 0; k < found.node->inputs().size(); ++k) {
    float& inherited = demand(found.inputs[k]).inherited;
    inherited = std::max(inherited, found.times_computed);
  }
  for (int32_t use = demand(item).first; use != Subgraph::none && !finer_; use = use_at(use).next) {
    expand(item, use_at(use));
  }
}

void Fuser::load(int32_t item, const Use& use) {
  const DType type = graph_[item].node->type;
  const bool counts = graph_[item].kind == Node::Kind::Counter;
  if (use.position && counts) {
    return program_.equate(
        use.value, program_.arithmetic_with(Op::add, *use.position, use.view.offset, use.box));
  }
  uint16_t operand = 0;
  if (use.position) {
    operand = program_.add_operand(type, Dims(job_.shape.size(), 0), 0);
    program_.define(use.value,
                    {Step::Kind::Fetch, Op::copy, type, type, {*use.position, operand}, use.box});
  } else {
    const int64_t start = (counts ? use.view.offset : 0) + start_of(use.view.strides, use.box);
    operand = program_.add_operand(type, use.view.strides, start);
    const Step::Kind kind = counts ? Step::Kind::Count : Step::Kind::Load;
    program_.define(use.value, {kind, Op::copy, type, type, {operand}, use.box});
  }
  if (!counts) {
    draft_.bindings.reads.push_back({item, use.view, operand});
  }
}

/// The offset of the job's position zero from the first element of something that fills a box.
int64_t Fuser::start_of(const Dims& strides, uint16_t box) const {
  return box == 0 ? 0 : -part_of({job_.shape, strides}, program_.box(box)).offset;
}

void Fuser::take_core(int32_t item) {
  const Node& node = *graph_[item].node;
  const Use& use = use_at(demand(item).first);
  if (item != job_.core || use.next != Subgraph::none || use.position || use.box != 0 ||
      !use.view.is_dense()) {
    return obstruct(
        item, node.window ? "it is a filter, and isn't read only where the next pass computes it"
                          : "it is an FFT, and isn't read only where the next pass computes it");
  }
  program_.define(use.value, {Step::Kind::Window, Op::copy, node.type, node.type});
  draft_.bindings.computed.push_back({item, 1});
  if (is_core_worth_keeping(item)) {
    ride(item);
  }
}

Box Fuser::centred(const Dims& extents) const {
  Box box = Box::all(extents);
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    box.low[axis] = (job_.shape[axis] - extents[axis]) / 2;
  }
  return box;
}

/// How far from each of its positions a use looks, if the node lies at `home`. Nothing unless that
/// is the same short way for all of them.
std::optional<Dims> Fuser::shift_of(const Use& use, const Box& home) const {
  if (use.position) {
    return std::nullopt;
  }
  const Dims strides = dense_strides(home.extent);
  const Box box = program_.box(use.box);
  Dims shift = index_at(use.view.offset, home.extent);
  for (size_t axis = 0; axis < shift.size(); ++axis) {
    if (box.extent[axis] > 1 && (use.view.strides[axis] != strides[axis] ||
                                 shift[axis] + box.extent[axis] > home.extent[axis])) {
      return std::nullopt;
    }
    const int64_t period = job_.shape[axis];
    int64_t& distance = shift[axis];
    distance += home.low[axis] - box.low[axis];
    distance += 2 * distance > period ? -period : 2 * distance <= -period ? period : 0;
    if (std::abs(distance) > StencilPlan::longest_shift) {
      return std::nullopt;
    }
  }
  return shift;
}

/// Replaces the uses that are short shifts of each other with one use of the whole node.
void Fuser::stage(int32_t item) {
  const Node& node = *graph_[item].node;
  if (use_at(demand(item).first).next == Subgraph::none ||
      !std::ranges::equal(node.shape, job_.shape, std::less_equal())) {
    return;
  }
  const Box home = centred(node.shape);
  SmallVector<std::pair<Value, Dims>, 8> shifted;
  SmallVector<int32_t, 4> others;
  int64_t positions = 0;
  for (int32_t use = demand(item).first; use != Subgraph::none; use = use_at(use).next) {
    if (std::optional<Dims> shift = shift_of(use_at(use), home)) {
      shifted.emplace_back(use_at(use).value, std::move(*shift));
      positions += use_at(use).view.count();
    } else {
      others.push_back(use);
    }
  }
  if (shifted.size() < 2 || positions < node.count / 4) {
    return;
  }
  demand(item).first = Subgraph::none;
  for (const int32_t use : others) {
    use_at(use).next = std::exchange(demand(item).first, use);
  }
  const Value whole = request(item, Layout::dense(node.shape), program_.number_of(home));
  for (const auto& [value, shift] : shifted) {
    Value moved = whole;
    for (size_t axis = 0; axis < shift.size(); ++axis) {
      if (shift[axis] != 0) {
        const std::array arguments{moved, static_cast<uint16_t>(axis),
                                   static_cast<uint16_t>(shift[axis])};
        moved = program_.add({Step::Kind::Shift, Op::copy, node.type, node.type, arguments});
      }
    }
    program_.equate(value, moved);
  }
  draft_.stages = draft_.stages || graph_[item].is_open;
}

}  // namespace skr
