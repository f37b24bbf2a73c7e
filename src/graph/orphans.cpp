#include "graph/orphans.hpp"

#include "graph/pass.hpp"

namespace skr::orphans {

void adopt(Node& node) {
  if (node.kind == Node::Kind::Data && !node.named && node.link == nullptr) {
    all.push(node);
    node.orphaned_at = Pass::count();
    bytes.store(bytes + static_cast<int64_t>(node.bytes()), std::memory_order_relaxed);
    node.was_orphaned = has_changed = true;
  }
}

void forget(Node& node) {
  if (node.link != nullptr) {
    all.remove(node);
    node.link = nullptr;
    bytes.store(bytes - static_cast<int64_t>(node.bytes()), std::memory_order_relaxed);
  }
}

}  // namespace skr::orphans
