// A write has four ways to go, and takes the cheapest that keeps pending readers right:
//
// - One that covers the storage only names a new version, and runs nothing.
// - So does one that covers most of it, or follows such a write: see patch.hpp.
// - One in place runs the pending readers of that region first.
// - One to new memory leaves the readers the old version, and carries the rest over. Many
//   readers are dead temporaries that a garbage collector hasn't found yet, and must not all run.
//
// A small write to a GPU's storage that prefers the host goes to the host's copy, in the same ways.
#include "schedule/write.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/lists.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/growth.hpp"
#include "schedule/patch.hpp"
#include "schedule/placement.hpp"
#include "schedule/planner.hpp"
#include "schedule/walk.hpp"

namespace skr {
namespace {

/// The fixed cost of a pass, in elements moved.
constexpr int64_t pass_overhead = 2048;

/// Whether storing to `target` could change what `load` gives at another position. It goes by
/// addresses, since wrapped arrays can share memory without sharing a storage.
bool interferes(const Operand& load, const Operand& target, const Dims& shape) {
  if (load.data == nullptr) {
    return false;
  }
  const bool same_width = size_of(load.type) == size_of(target.type);
  if (same_width && load.data == target.data && load.strides == target.strides) {
    return false;
  }
  const auto in_bytes = [&](const Operand& operand) {
    Layout bytes{shape, operand.strides, static_cast<int64_t>(address_of(operand.data))};
    for (int64_t& stride : bytes.strides) {
      stride *= size_of(operand.type);
    }
    // Elements of one width overlap only where they coincide, if they are aligned to it.
    if (!same_width || operand.type == DType::CF64) {
      bytes.shape.push_back(size_of(operand.type));
      bytes.strides.push_back(1);
    }
    return bytes;
  };
  return may_overlap(in_bytes(load), in_bytes(target));
}

bool covers_storage(const Array& target) {
  const GraphLock lock;
  const Node& node = target.storage->current();
  return target.view.count() == node.count && target.view.is_dense() && node.borrows == 0;
}

/// The elements that evaluating a pending node goes through.
int64_t work_of(const Node& node) {
  const bool reduces = node.recipe.primitive == Recipe::Primitive::Reduce;
  return reduces ? node.inputs()[0].view.count() : node.count;
}

class Write {
 public:
  Write(const Array& target, NodePtr value, const Node* private_input)
      : target_(target),
        storage_(*target.storage),
        backend_(&value->backend),
        value_(whole(std::move(value))),
        private_input_(private_input) {}

  void run() {
    if (at_home() && covers_storage(target_) && rename()) {
      return;
    }
    while (!attempt()) {
      for (const NodePtr& reader : std::exchange(readers_, {})) {
        evaluate(reader, "a write is about to change what it reads");
      }
      if (wants_memory_ && !fresh_) {
        fresh_ = Pass(*backend_).allocate(storage_.node()->bytes());
      }
    }
  }

 private:
  bool at_home() const { return backend_ == &storage_.backend(); }

  /// Gives up writing on the host.
  void go_home() {
    backend_ = &storage_.backend();
    wants_memory_ = false;
    fresh_.reset();
  }

  bool rename() {
    if (private_input_ != nullptr) {
      limit_growth(value_.node->inputs()[0].node);
    }
    limit_growth(value_.node);
    const GraphLock lock;
    if (storage_.node()->borrows > 0) {
      return false;
    }
    storage_.set_node(value_.node);
    return true;
  }

  /// False if readers must run or memory be allocated first, after which much may have changed.
  bool attempt() {
    const NodePtr old = storage_.node();
    evaluate(old, "a small part of it is about to be written");
    const std::shared_ptr<Buffer> memory =
        at_home() ? resident(*old, old->backend) : host_copy_of(*old);
    if (!memory) {
      go_home();
      return false;
    }
    Pass pass(*backend_);
    MapPlan plan = plan_store(pass, *memory);
    const auto& operands = plan.expression.operands;
    const bool overlaps_itself =
        (plan.expression.has(Step::Kind::Fetch) && pass.reads_from(*memory)) ||
        std::any_of(operands.begin(), operands.end() - 1, [&](const Operand& load) {
          return interferes(load, operands.back(), plan.expression.shape);
        });

    {
      const GraphLock lock;
      if (!at_home() && !old->prefers_host()) {
        go_home();
        return false;
      }
      if (storage_.node() != old || memory != (at_home() ? old->home : old->away)) {
        return false;
      }
      choose(pass, old, overlaps_itself);
      if (!readers_.empty() || (wants_memory_ && !fresh_)) {
        return false;
      }
      if (!wants_memory_) {
        old->kind = Node::Kind::Data;
        (at_home() ? old->away : old->home).reset();
        old->tiny_uses = !at_home() || is_tiny(target_.view) ? old->tiny_uses : 0;
        ++old->revision;
      }
    }
    if (wants_memory_) {
      store_in_fresh_memory(pass, plan, old, *memory);
    } else {
      store_in_place(pass, plan, *old, memory);
    }
    return true;
  }

  MapPlan plan_store(Pass& pass, const Buffer& memory) const {
    Fused fused(pass, target_.shape(), {&value_, 1}, Job::Role::Computed);
    MapPlan plan{.expression = std::move(fused.expression), .surround = {}};
    const Layout view{target_.shape(), target_.view.strides_in(target_.shape())};
    const Dims& shape = plan.expression.shape;
    plan.expression.add_store(
        fused.values[0], memory.data() + target_.view.offset * size_of(target_.type()),
        shape == view.shape ? view.strides : reshaped(view, shape).value_or(view).strides);
    return plan;
  }

  /// Sets `readers_` to what must run before a write in place, or `wants_memory_`.
  void choose(const Pass& pass, const NodePtr& old, bool overlaps_itself) {
    const Source region{old, target_.view};
    readers_ = pending_readers(region);
    if (!at_home() && old->home) {
      add_readers_of_strips(old);
    }
    std::erase_if(readers_, [&](const NodePtr& reader) {
      return reader == value_.node || reader.get() == private_input_;
    });
    if (overlaps_itself) {
      readers_.insert(readers_.begin(), value_.node);
    }
    int64_t running_cost = 0;
    for (const NodePtr& reader : readers_) {
      running_cost += std::min(work_of(*reader) + pass_overhead, old->count + 2 * pass_overhead);
    }
    const bool being_read = pass.others_are_reading(region);
    wants_memory_ = false;
    if (old->borrows == 0 && (being_read || !readers_.empty())) {
      const int64_t rest = old->count - target_.view.count();
      if (old->count <= largest_unstaged && backend_->device().is_host()) {
        around_.emplace(1, Layout::dense({old->count}));
      } else {
        around_ =
            rest <= target_.view.count() ? blocks_around(target_.view, old->count) : std::nullopt;
      }
      wants_memory_ = being_read || (around_ ? rest : old->count + pass_overhead) < running_cost;
    }
    if (wants_memory_) {
      readers_.clear();
    }
  }

  /// Those on the GPU run while it still has its copy, or each would bring all of it back.
  void add_readers_of_strips(const NodePtr& old) {
    for (const Node::Input* edge = old->readers.head; edge != nullptr; edge = edge->next) {
      if (&edge->reader->backend == &old->backend && is_strip(edge->view, *old)) {
        // Null if another thread is destroying it.
        if (NodePtr reader = edge->reader->weak_from_this().lock()) {
          readers_.push_back(std::move(reader));
        }
      }
    }
  }

  static void store_in_place(Pass& pass, MapPlan& plan, Node& node,
                             std::shared_ptr<Buffer> memory) {
    const WriteUnderWay under_way(node);
    pass.write(std::move(memory));
    plan.prepare();
    pass.run(plan);
  }

  void store_in_fresh_memory(Pass& pass, MapPlan& plan, const NodePtr& old, const Buffer& memory) {
    const NodePtr next = make_data(old->backend, old->type, old->shape, fresh_);
    read(pass, whole(old));
    pass.write(fresh_);
    if (around_) {
      plan.surround = {memory.data(), fresh_->data(), size_of(old->type), std::move(*around_)};
    } else {
      if (trace::active()) {
        trace::add_pass(backend_->device().name(), "copy of " + to_string(old->shape) +
                                                       ", which pending results still read\n");
      }
      pass.order([&] {
        backend_->device().enqueue_copy(fresh_->data(), memory.data(), memory.bytes(),
                                        pass.stream());
      });
      counters::kernels.fetch_add(1, std::memory_order_relaxed);
    }
    plan.expression.operands.back().data =
        fresh_->data() + target_.view.offset * size_of(old->type);
    plan.prepare();
    pass.run(plan);
    storage_.set_node(next);
  }

  const Array& target_;
  Storage& storage_;
  Backend* backend_;  ///< that the write runs on
  const Source value_;
  const Node* const private_input_;  ///< a pending node that only `value_` will ever read

  std::vector<NodePtr> readers_;
  bool wants_memory_ = false;
  std::optional<std::vector<Layout>> around_;
  std::shared_ptr<Buffer> fresh_;
};

}  // namespace

void require_writable(const Array& target) {
  if (target.storage->read_only()) {
    fail(SKR_ERROR_ARGUMENT, "can't write to an array that was imported read-only: copy it first");
  }
  if (may_repeat(target.view)) {
    fail(SKR_ERROR_ARGUMENT,
         "can't write through a broadcast view or overlapping windows: with shape {} and strides "
         "{}, several positions share an element",
         to_string(target.view.shape), to_string(target.view.strides));
  }
}

void fit_for_writing(Layout& view, const Dims& shape) {
  const Dims original = view.shape;
  while (view.rank() > shape.size() && view.shape[0] == 1) {
    view.shape.erase(0);
    view.strides.erase(0);
  }
  bool fits = view.rank() <= shape.size();
  for (size_t back = 1; fits && back <= view.rank(); ++back) {
    const int64_t extent = view.shape[view.rank() - back];
    fits = extent == 1 || extent == shape[shape.size() - back];
  }
  if (!fits) {
    fail(SKR_ERROR_SHAPE, "can't assign shape {} to shape {}", to_string(original),
         to_string(shape));
  }
}

void leave_costly_readers(const Array& target) {
  const GraphLock lock;
  const NodePtr old = target.storage->node();
  double cost = 0;
  for (const NodePtr& reader : pending_readers({old, target.view})) {
    cost += static_cast<double>(work_of(*reader));
  }
  if (old->borrows == 0 && cost > 2 * static_cast<double>(old->count + pass_overhead)) {
    target.storage->set_node(make_copy(old->backend, old->type, whole(old)));
  }
}

void write(const Array& target, Source source) {
  require_writable(target);
  require_cast(source.node->type, target.type());
  fit_for_writing(source.view, target.shape());
  target.backend().device().require_usable();
  source.node->backend.device().require_usable();
  if (target.view.count() == 0) {
    return;
  }
  const std::scoped_lock writing(target.storage->write_mutex());
  if (!is_small(target.view) && is_movable(target)) {
    end_walk();
  }
  if (!covers_storage(target) && try_to_patch(target, source)) {
    return;
  }
  const bool is_tiny_use = note_tiny_use(target);
  const Node* before = nullptr;
  int64_t tiny_uses = 0;
  Backend* backend = &target.backend();
  const Node* private_input = nullptr;
  {
    const GraphLock lock;
    if (const Node& node = target.storage->current(); is_tiny_use) {
      before = &node;
      tiny_uses = node.tiny_uses;
      backend = node.prefers_host() ? &backend->host() : backend;
    }
    if (source.node->kind == Node::Kind::Pending && source.node.use_count() == 1 &&
        source.node->readers.head == nullptr) {
      private_input = source.node.get();
    }
  }
  NodePtr value = make_pending(*backend, {.working = target.type()}, target.shape(), {&source, 1});
  Write(target, std::move(value), private_input).run();
  if (is_tiny_use) {
    const GraphLock lock;
    if (Node& node = target.storage->current(); &node != before) {
      node.tiny_uses = tiny_uses;  // a new version goes on where the old one left off
    }
  }
}

void assign(const Array& target, const Array& source) {
  if (is_movable(target) || is_movable(source)) {
    note_step(array_of(target, source));
    note_tiny_use(source);
  }
  const std::scoped_lock writing(target.storage->write_mutex());
  write(target, source.source());
}

}  // namespace skr
