#pragma once

#include <sys/single_threaded.h>

namespace skr {

/// Holds off other threads' forks, so that a child inherits no lock that is held and no array that
/// is half written. It may nest.
///
/// A fork waits only for a few seconds, since a call may itself be waiting for the forking thread,
/// as a pressure hook does for Ruby's lock. The handlers given to on_fork() are for that case, and
/// for the allocator's fast path.
class NoFork {
 public:
  NoFork() : counted_(__libc_single_threaded == 0) {
    if (counted_) {
      enter();
    }
  }
  NoFork(const NoFork&) = delete;
  NoFork& operator=(const NoFork&) = delete;
  ~NoFork() {
    if (counted_) {
      leave();
    }
  }

 private:
  static void enter() noexcept;
  static void leave() noexcept;

  const bool counted_;
};

/// pthread_atfork, with `before` called after the wait for every NoFork.
void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

}  // namespace skr
