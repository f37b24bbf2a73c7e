#pragma once

#include <atomic>

#include "base/spin_lock.hpp"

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

  /// Names the thread in one instruction. A thread_local costs a call in a shared library.
  static const void* this_thread() { return __builtin_thread_pointer(); }

  /// For holding it across a fork.
  static void acquire() noexcept {
    const void* self = this_thread();
    if (owner_.load(std::memory_order_relaxed) != self) {
      lock_.lock();
      owner_.store(self, std::memory_order_relaxed);
    }
    ++depth_;
  }

  static void release() noexcept {
    if (--depth_ == 0) {
      owner_.store(nullptr, std::memory_order_relaxed);
      lock_.unlock();
    }
  }

 private:
  static inline SpinLock lock_;
  static inline std::atomic<const void*> owner_ = nullptr;
  static inline int depth_ = 0;
};

}  // namespace skr
