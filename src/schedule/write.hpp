#pragma once

#include "graph/array.hpp"
#include "schedule/pass.hpp"

namespace skr {

/// Throws unless each position of the array is an element of its own.
void require_writable(const Array& target);

/// Drops extra leading axes of extent 1, and throws unless the rest broadcasts to `shape`.
void fit_for_writing(Layout& view, const Dims& shape);

/// Writes `source` into `target`, broadcast and cast, as if the source were read first. Nothing
/// that was computed from the target's old contents changes.
void write(const Array& target, Source source);

/// Keeps a node's revision odd during a write in place, which makes new readers wait.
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
};

/// Before `target` is written in place: if its pending readers are larger than its storage, leaves
/// them the old contents, and gives the storage a copy. Under its write_mutex.
void leave_costly_readers(const Array& target);

/// The pending nodes that read part of `region`. Under the GraphLock. When very many read the node,
/// it gives them all, so that dealing with them keeps the next search short.
std::vector<NodePtr> pending_readers(const Source& region);

}  // namespace skr
