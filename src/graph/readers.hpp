#pragma once

#include "base/interrupt.hpp"
#include "graph/pass.hpp"

/// What a write in place must deal with first.
namespace skr {

/// Keeps a node's revision odd during a write in place, which makes new readers wait. Nothing
/// interrupts the write.
class WriteUnderWay {
 public:
  /// For a writer that has made it odd already.
  explicit WriteUnderWay(Node& node) : node_(node) {}
  /// First waits until no other pass is reading the region.
  WriteUnderWay(const Pass& pass, const Source& region);
  WriteUnderWay(const WriteUnderWay&) = delete;
  WriteUnderWay& operator=(const WriteUnderWay&) = delete;
  ~WriteUnderWay();

 private:
  Node& node_;
  const Uninterrupted uninterrupted_;
};

/// The pending nodes that read part of `region`. Under the GraphLock. When very many read the node,
/// it gives them all, so that dealing with them keeps the next search short.
std::vector<NodePtr> pending_readers(const Source& region);

}  // namespace skr
