#include "graph/node.hpp"

#include <algorithm>

#include "base/recycler.hpp"
#include "schedule/orphans.hpp"

namespace skr {
namespace {

uint64_t last_number = 0;  // of visits and of nodes; under the GraphLock

}  // namespace

uint64_t Node::new_visit() { return ++last_number; }

Node::~Node() {
  if (!inputs_.empty() || was_orphaned) {
    const GraphLock lock;
    orphans::forget(*this);
    drop_inputs();
  }
}

void Node::lose_name() {
  const GraphLock lock;
  named.store(false, std::memory_order_relaxed);
  orphans::adopt(*this);
  orphans::note_change();
}

void Node::add_input(NodePtr source, const Layout& view) {
  if (&source->backend != &backend && source->kind != Kind::Constant &&
      view.count() < source->count / 2 &&
      !(backend.device().is_host() && (is_tiny(view) || source->prefers_host()))) [[unlikely]] {
    // Cut a small part out where it lies, rather than bringing the whole across.
    add_input(make_copy(source->backend, source->type, {source, view}), Layout::dense(view.shape));
    return;
  }
  Input& input = inputs_.emplace_back(std::move(source), view, *this);
  serial = ++last_number;

  Node& read = *input.node;
  const bool first = read.readers.head == nullptr;
  const int64_t lowest = input.view.lowest();
  const int64_t highest = input.view.highest();
  read.lowest_read = first ? lowest : std::min(read.lowest_read, lowest);
  read.highest_read = first ? highest : std::max(read.highest_read, highest);
  read.readers.push(input);
  if (!read.named.load(std::memory_order_relaxed)) {
    orphans::adopt(read);
  }

  if (read.kind == Kind::Pending) {
    bound.nodes += read.bound.nodes;
    bound.loads += read.bound.loads;
    bound.bytes += read.bound.bytes;
  } else if (read.kind != Kind::Constant) {
    bound.loads += 1;
    bound.bytes += read.kind == Kind::Data ? static_cast<int64_t>(read.bytes()) : 0;
  }
}

void Node::drop_inputs() {
  for (Input& input : inputs()) {
    input.node->readers.remove(input);
  }
  inputs_.clear();
  orphans::note_change();
}

void Node::publish(std::shared_ptr<Buffer> buffer) {
  if (has_memory()) {
    return;  // another thread computed it first
  }
  home = std::move(buffer);
  if (kind != Kind::Constant || !shape.empty()) {
    kind = Kind::Data;
  }
  drop_inputs();
  if (readers.head != nullptr) {
    orphans::adopt(*this);
  }
}

NodePtr make_constant(Backend& backend, DType type, const Dims& shape, uint64_t bits) {
  auto node = make_recycled<Node>(Node::Kind::Constant, backend, type, shape);
  node->bits = bits;
  return node;
}

NodePtr make_data(Backend& backend, DType type, const Dims& shape, std::shared_ptr<Buffer> buffer) {
  auto node = make_recycled<Node>(Node::Kind::Data, backend, type, shape);
  (&buffer->memory() == &backend.memory() ? node->home : node->away) = std::move(buffer);
  return node;
}

NodePtr start_pending(Backend& backend, Op op, DType working, const Dims& shape) {
  auto node = make_recycled<Node>(Node::Kind::Pending, backend, result_type(op, working), shape);
  node->op = op;
  node->working = working;
  node->bound.nodes = 1;
  return node;
}

NodePtr make_pending(Backend& backend, Op op, DType working, const Dims& shape,
                     std::span<Source> inputs) {
  NodePtr node = start_pending(backend, op, working, shape);
  const GraphLock lock;
  for (Source& input : inputs) {
    node->add_input(std::move(input.node), input.view);
  }
  return node;
}

NodePtr make_copy(Backend& backend, DType type, Source source) {
  const Dims shape = source.view.shape;
  return make_pending(backend, Op::copy, type, shape, {&source, 1});
}

}  // namespace skr
