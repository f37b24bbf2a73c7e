#pragma once

namespace skr {

/// Guards the links and states of all nodes. It is held only to read or change them: never while a
/// pass runs, a kernel compiles or a pool allocates. A thread may take it again, as it does when it
/// drops the last reference to a node.
class GraphLock {
 public:
  GraphLock() { acquire(); }
  GraphLock(const GraphLock&) = delete;
  GraphLock& operator=(const GraphLock&) = delete;
  ~GraphLock() { release(); }

  /// For holding it across a fork.
  static void acquire() noexcept;
  static void release() noexcept;
};

}  // namespace skr
