#include "base/fork.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace skr {
namespace {

constexpr auto longest_wait = std::chrono::seconds(3);
constexpr auto pause = std::chrono::microseconds(50);

/// Threads take these in turn, so that few share one.
struct alignas(64) Counter {
  std::atomic<int> inside = 0;
};
std::array<Counter, 64> counters;
std::atomic<size_t> threads_seen = 0;
std::atomic<int> forks_waiting = 0;

struct ThisThread {
  Counter* counter = nullptr;
  int depth = 0;
  bool forking = false;
};
thread_local ThisThread this_thread;

/// This thread's own share of a counter.
int own_part(const Counter& counter) {
  return &counter == this_thread.counter && this_thread.depth > 0 ? 1 : 0;
}

void before_fork() {
  if (std::exchange(this_thread.forking, true)) {
    return;
  }
  ++forks_waiting;
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  const auto busy = [](const Counter& counter) { return counter.inside > own_part(counter); };
  while (std::ranges::any_of(counters, busy) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(pause);
  }
}

void after_fork_in_parent() {
  if (std::exchange(this_thread.forking, false)) {
    --forks_waiting;
  }
}

void after_fork_in_child() {
  this_thread.forking = false;
  forks_waiting = 0;
  for (Counter& counter : counters) {
    counter.inside = own_part(counter);
  }
}

/// The handler that was registered last runs first. This also runs when the library is loaded,
/// since a fork may come in the middle of the first call.
[[gnu::constructor]] void wait_before_other_handlers() {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

[[gnu::noinline]] void step_aside(Counter& counter) {
  while (forks_waiting > 0 && !this_thread.forking) {
    --counter.inside;
    while (forks_waiting > 0) {
      std::this_thread::sleep_for(pause);
    }
    ++counter.inside;
  }
}

}  // namespace

void NoFork::enter() noexcept {
  ThisThread& self = this_thread;
  if (self.depth++ > 0) {
    return;
  }
  if (self.counter == nullptr) [[unlikely]] {
    self.counter = &counters[threads_seen++ % counters.size()];
  }
  ++self.counter->inside;
  if (forks_waiting > 0) [[unlikely]] {
    step_aside(*self.counter);
  }
}

void NoFork::leave() noexcept {
  if (ThisThread& self = this_thread; --self.depth == 0) {
    --self.counter->inside;
  }
}

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
  wait_before_other_handlers();
}

}  // namespace skr
