#include "schedule/inheritance.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "graph/pass.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/growth.hpp"

namespace skr {
namespace {

/// Pending results too, since the CPU's math would give them other bits than the parent's.
bool needs_gpu(const Storage& storage) {
  const GraphLock lock;
  Node& node = storage.current();
  if (storage.backend().device().is_host()) {
    return node.kind == Node::Kind::Pending && Census(node).reads_gpu;
  }
  return !storage.by_hand() && node.kind != Node::Kind::Constant && node.borrows == 0 &&
         node.host_memory() == nullptr;
}

}  // namespace

void bequeath(Storages storages, int64_t budget) {
  const Uninterrupted uninterrupted;  // what is left out is lost to the child
  std::erase_if(storages, [](const auto& storage) { return !needs_gpu(*storage); });
  std::ranges::sort(storages, {}, [](const auto& storage) { return storage->node()->bytes(); });
  for (const auto& storage : storages) {
    const std::scoped_lock writing(storage->write_mutex());
    const NodePtr node = storage->node();
    if (!needs_gpu(*storage) || std::cmp_greater(node->bytes(), budget) || !try_to_evaluate(node)) {
      continue;
    }
    budget -= static_cast<int64_t>(node->bytes());
    try {
      std::shared_ptr<Buffer> copy = resident(*node, node->backend.host());
      const GraphLock lock;
      if (copy != node->home && node->borrows == 0) {
        node->away = std::move(copy);
      }
    } catch (const Error&) {
      budget += static_cast<int64_t>(node->bytes());
    }
  }
}

void inherit(Storage& storage) {
  const GraphLock lock;
  const Node& node = storage.current();
  Backend& host = node.backend.host();
  storage.visiting_from = nullptr;
  if (&host == &storage.backend() || storage.by_hand() || node.borrows > 0) {
    return;
  }
  if (node.kind == Node::Kind::Constant) {
    storage.move_to(make_constant(host, node.type, node.shape, node.bits));
  } else if (node.host_memory() != nullptr) {
    storage.move_to(make_data(host, node.type, node.shape, node.away));
  }
}

}  // namespace skr
