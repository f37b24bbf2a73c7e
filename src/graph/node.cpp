#include "graph/node.hpp"

#include <algorithm>

#include "base/recycler.hpp"
#include "graph/orphans.hpp"

namespace skr {
namespace {

// Under the GraphLock.
uint64_t last_visit = 0;
uint64_t last_serial = 0;

/// Whether a small part of a node on another device should be copied out where it lies, rather than
/// the whole brought across. The host can download a tiny part of data.
bool is_better_cut_out(const Node& source, const Layout& view, Backend& reader) {
  constexpr int64_t largest_worth_storing = 1 << 20;
  return !reader.device().is_host() || (!is_tiny(view) && !source.prefers_host()) ||
         (source.kind == Node::Kind::Pending && source.count > largest_worth_storing &&
          !source.is_time_loop());
}

}  // namespace

uint64_t Node::new_visit() { return ++last_visit; }

Node::~Node() {
  if (!inputs_.empty() || was_orphaned) {
    const GraphLock lock;
    orphans::forget(*this);
    unlink_inputs();
    inputs_.clear();
  }
}

void Node::lose_name() {
  const GraphLock lock;
  named.store(false, std::memory_order_relaxed);
  orphans::adopt(*this);
  orphans::has_changed = true;
}

void Node::add_input(NodePtr source, const Layout& view) {
  const bool is_gathered = recipe.primitive == Recipe::Primitive::Gather && !inputs_.empty();
  if (&source->backend != &backend && source->kind != Kind::Constant && !is_gathered &&
      view.count() < source->count / 2 && is_better_cut_out(*source, view, backend)) [[unlikely]] {
    add_input(make_copy(source->backend, source->type, {source, view}), Layout::dense(view.shape));
    return;
  }
  Input& input = inputs_.emplace_back(std::move(source), view, *this);
  serial = serial != 0 && serial == last_serial ? serial : ++last_serial;

  Node& read = *input.node;
  const bool first = read.readers.head == nullptr;
  const int64_t lowest = input.is_whole ? 0 : input.view.lowest();
  const int64_t highest = input.is_whole ? read.count - 1 : input.view.highest();
  read.lowest_read = first ? lowest : std::min(read.lowest_read, lowest);
  read.highest_read = first ? highest : std::max(read.highest_read, highest);
  read.readers.push(input);
  if (!read.named.load(std::memory_order_relaxed)) {
    orphans::adopt(read);
  }
  if (read.kind == Kind::Pending) {
    estimate_lineage();
  }
}

/// Adding up the inputs' sizes counts what they share twice. Where they share much, as in a loop,
/// the nodes made since one of them give the closer figure.
void Node::estimate_lineage() {
  int64_t sum = 1;
  int64_t span = 1;
  for (const Input& input : inputs_) {
    const Node& read = *input.node;
    if (read.kind == Kind::Pending) {
      sum += read.lineage.size;
      span = std::max(span, read.lineage.size + static_cast<int64_t>(serial - read.serial));
      lineage.capacity = std::max(lineage.capacity, read.lineage.capacity);
      lineage.has_shifts = lineage.has_shifts || read.lineage.has_shifts || input.is_part();
      lineage.has_core = lineage.has_core || read.lineage.has_core;
    }
  }
  lineage.size = static_cast<int32_t>(std::min(sum, span));
}

void Node::unlink_inputs() {
  if (kind == Kind::Pending) {
    for (Input& input : inputs_) {
      input.node->readers.remove(input);
    }
  }
  orphans::has_changed = true;
}

void Node::unpin() {
  if (--pins_ == 0 && kind != Kind::Pending) {
    inputs_.clear();
  }
}

void Node::publish(std::shared_ptr<Buffer> buffer) {
  if (has_memory()) {
    return;  // another thread computed it first
  }
  home = std::move(buffer);
  unlink_inputs();
  if (kind != Kind::Constant || !shape.empty()) {
    kind = Kind::Data;
  }
  if (pins_ == 0) {
    inputs_.clear();
  }
  if (readers.head != nullptr) {
    orphans::adopt(*this);
  }
}

NodePtr make_constant(Backend& backend, DType type, const Dims& shape, ScalarBits bits) {
  auto node = make_recycled<Node>(Node::Kind::Constant, backend, type, shape);
  node->bits = bits;
  return node;
}

NodePtr make_data(Backend& backend, DType type, const Dims& shape, std::shared_ptr<Buffer> buffer) {
  auto node = make_recycled<Node>(Node::Kind::Data, backend, type, shape);
  (&buffer->memory() == &backend.memory() ? node->home : node->away) = std::move(buffer);
  return node;
}

NodePtr start_pending(Backend& backend, const Recipe& recipe, const Dims& shape) {
  auto node =
      make_recycled<Node>(Node::Kind::Pending, backend, recipe.result_type(), shape, recipe);
  node->lineage.size = 1;
  node->lineage.has_shifts = recipe.assembles();
  node->lineage.has_core = recipe.is_core();
  node->maker = GraphLock::this_thread();
  return node;
}

NodePtr make_pending(Backend& backend, const Recipe& recipe, const Dims& shape,
                     std::span<Source> inputs) {
  for (const Source& input : inputs) {
    if (recipe.primitive == Recipe::Primitive::Map || recipe.assembles()) {
      require_cast(input.node->type, recipe.working);
    }
  }
  NodePtr node = start_pending(backend, recipe, shape);
  const GraphLock lock;
  for (Source& input : inputs) {
    node->add_input(std::move(input.node), input.view);
  }
  return node;
}

NodePtr make_copy(Backend& backend, DType type, Source source) {
  const Dims shape = source.view.shape;
  return make_pending(backend, {.working = type}, shape, {&source, 1});
}

}  // namespace skr
