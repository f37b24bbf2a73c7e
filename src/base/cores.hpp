#pragma once

#include <pthread.h>
#include <sched.h>

#include <array>

namespace skr {

/// A set of the machine's cores.
class Cores {
 public:
  /// Those that the process was given, though OpenMP may since have pinned each thread to one. They
  /// are read once.
  static const Cores& of_process();
  static Cores of_this_thread() { return of(0); }

  int count() const;
  /// The lowest alone.
  Cores first() const;

  /// Moves this thread to them.
  void enter() const;

  /// Starts a thread on them, which takes no signals. False if the system has no room for it.
  bool start_thread(void* (*work)(void*), void* argument, pthread_t& thread,
                    size_t stack_bytes = size_t{4} << 20) const;

 private:
  static Cores of(pid_t thread);
  void add_places_of_openmp();

  std::array<cpu_set_t, 8> sets_{};
};

/// Whether this many more threads could run at once.
bool can_start_threads(int count);

}  // namespace skr
