#include "schedule/held.hpp"

#include <algorithm>

#include "base/immortal.hpp"
#include "base/interrupt.hpp"
#include "device/current_stream.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/growth.hpp"

namespace skr {
namespace {

struct Entry {
  std::weak_ptr<Storage> storage;
  /// The thread's current stream, if it had one.
  StreamLease current;
  /// Where the work goes.
  const Stream* stream;
};

/// Under the GraphLock, but nothing that an entry owns may end there.
struct Held {
  std::vector<Entry> entries;
  size_t prune_above = 0;
};
std::atomic<bool> any_held = false;

/// Takes out the entries for which `is_taken` is true.
template <class Predicate>
std::vector<Entry> take(const Predicate& is_taken) {
  const GraphLock lock;
  auto& held = immortal<Held>();
  std::vector<Entry> taken;
  taken.reserve(held.entries.size());
  size_t kept = 0;
  for (Entry& entry : held.entries) {
    if (is_taken(entry)) {
      taken.push_back(std::move(entry));
    } else {
      std::swap(held.entries[kept++], entry);
    }
  }
  held.entries.resize(kept);
  held.prune_above = 2 * kept + 64;
  any_held.store(kept > 0, std::memory_order_relaxed);
  return taken;
}

bool is_due(const Node& node) {
  const GraphLock lock;
  if (node.has_memory() || node.hold == Hold::None) {
    return false;
  }
  return node.hold == Hold::Variable ||
         (node.times_computed < 1 && (node.hold == Hold::Write || node.readers.head == nullptr));
}

/// For entries of one stream, which is current.
void send(std::span<const Entry> entries) {
  std::vector<NodePtr> variables;
  std::vector<NodePtr> others;
  for (const Entry& entry : entries) {
    if (const std::shared_ptr<Storage> storage = entry.storage.lock()) {
      const GraphLock lock;
      if (storage->held_for == entry.stream) {
        storage->held_for = nullptr;
        (storage->current().hold == Hold::Variable ? variables : others).push_back(storage->node());
      }
    }
  }
  std::ranges::sort(variables, {}, &Node::serial);
  std::ranges::sort(others, std::greater(), &Node::serial);
  const auto attempt = [](const auto& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      if (is_interruption(error)) {
        throw;
      }
      return false;
    } catch (const std::exception&) {
      return false;
    }
  };
  for (std::span<const NodePtr> rest = variables; !rest.empty();) {
    const std::span<const NodePtr> group = rest.first(std::min(rest.size(), most_stores));
    rest = rest.subspan(group.size());
    if (!attempt([&] { evaluate_all({{group.begin(), group.end()}}); })) {
      others.insert(others.end(), group.begin(), group.end());
    }
  }
  for (const NodePtr& node : others) {
    if (is_due(*node)) {
      attempt([&] { evaluate_in_company(node); });
    }
  }
}

/// Puts back the entries that an interrupt kept from being sent.
void hold_again(std::span<const Entry> entries) {
  for (const Entry& entry : entries) {
    const std::shared_ptr<Storage> storage = entry.storage.lock();
    const GraphLock lock;
    if (storage && (storage->held_for == nullptr || storage->held_for == entry.stream)) {
      immortal<Held>().entries.push_back(entry);
      storage->held_for = entry.stream;
      storage->current().times_computed = 0;  // the pass that was stopped has counted itself
      any_held.store(true, std::memory_order_relaxed);
    }
  }
}

}  // namespace

void hold_back(const Array& array, Hold hold) {
  Storage& storage = *array.storage;
  const Stream& stream = current_stream_on(storage.backend().device());
  const StreamLease* current = current_stream();
  if (current != nullptr && (*current)->is_per_thread()) {
    const Uninterrupted written;
    return evaluate(storage.node());  // no other thread could send it
  }
  bool is_crowded = false;
  {
    const GraphLock lock;
    if (storage.current().has_memory()) {
      return;
    }
    storage.current().hold = hold;
    if (storage.held_for == &stream) {
      return;
    }
    auto& held = immortal<Held>();
    held.entries.push_back({array.storage, current != nullptr ? *current : StreamLease(), &stream});
    storage.held_for = &stream;
    is_crowded = held.entries.size() > held.prune_above;
    any_held.store(true, std::memory_order_relaxed);
  }
  if (is_crowded) {
    take([](const Entry& entry) { return entry.storage.expired(); });
  }
}

Array held_result(NodePtr node, bool by_hand) {
  limit_growth(node);
  Array result = Array::of(std::move(node), by_hand);
  hold_back(result, Hold::Result);
  return result;
}

void send_if_unread(const std::shared_ptr<Storage>& storage, Backend& backend) {
  NodePtr node;
  if (storage) {
    const Stream& stream = current_stream_on(backend.device());
    const GraphLock lock;
    node = storage->held_for == &stream ? storage->node() : nullptr;
  }
  if (node && node->recipe.is_core() && is_due(*node)) {
    try_to_evaluate(node);
  }
}

void send_if_elsewhere(const Array& array) {
  const Stream* stream = nullptr;
  if (any_held.load(std::memory_order_relaxed)) {
    const GraphLock lock;
    stream = array.storage->held_for;
  }
  if (stream != nullptr && stream != &current_stream_on(array.backend().device())) {
    send_held(stream);
  }
}

void send_held(const Stream* only) {
  if (!any_held.load(std::memory_order_relaxed)) [[likely]] {
    return;
  }
  try {
    std::vector<Entry> entries = take([&](const Entry& entry) {
      return only == nullptr || entry.stream == only || (entry.current && &*entry.current == only);
    });
    std::ranges::sort(entries, {}, &Entry::stream);
    for (auto first = entries.begin(); first != entries.end();) {
      const auto last = std::ranges::upper_bound(entries, first->stream, {}, &Entry::stream);
      const CurrentStreamScope scope(first->current);
      try {
        send({first, last});
      } catch (const Error&) {
        hold_again({first, entries.end()});
        throw;
      }
      first = last;
    }
  } catch (const std::bad_alloc&) {
    return;  // the values are still there to be computed
  }
}

}  // namespace skr
