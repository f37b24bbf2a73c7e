#include "graph/readers.hpp"

#include <algorithm>
#include <thread>

namespace skr {

std::vector<NodePtr> pending_readers(const Source& region) {
  constexpr size_t most_readers_searched = 64;
  const Node& node = *region.node;
  std::vector<NodePtr> readers;
  if (node.readers.head == nullptr || region.view.highest() < node.lowest_read ||
      region.view.lowest() > node.highest_read) {
    return readers;
  }
  size_t count = 0;
  for (const Node::Input* input = node.readers.head; input != nullptr; input = input->next) {
    ++count;
  }
  for (const Node::Input* input = node.readers.head; input != nullptr; input = input->next) {
    if (count > most_readers_searched || may_overlap(input->view, region.view)) {
      // Null if another thread is destroying it.
      if (NodePtr reader = input->reader->weak_from_this().lock()) {
        readers.push_back(std::move(reader));
      }
    }
  }
  std::ranges::reverse(readers);  // oldest first, so that later ones find their inputs done
  return readers;
}

WriteUnderWay::WriteUnderWay(const Pass& pass, const Source& region) : node_(*region.node) {
  for (;; std::this_thread::yield()) {
    const GraphLock lock;
    if (!pass.others_are_reading(region)) {
      ++node_.revision;
      return;
    }
  }
}

WriteUnderWay::~WriteUnderWay() {
  const GraphLock lock;
  ++node_.revision;
}

}  // namespace skr
