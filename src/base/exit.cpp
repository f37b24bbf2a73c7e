// The exit handler that was registered last runs first, and a library registers one for each
// static as it first reaches it. So ours is registered again and again, to stay ahead of those.
#include "base/exit.hpp"

#include <pthread.h>

#include <bit>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <tuple>

#include "base/error.hpp"

namespace skr {
namespace {

constexpr auto longest_delay = std::chrono::seconds(10);

std::atomic<bool> exiting = false;
std::atomic<int> inside = 0;
/// This thread's part of `inside`, since a signal's handler may exit from within a call.
thread_local int own_calls = 0;

void wait_for_calls() {
  if (exiting.exchange(true)) {
    return;
  }
  const auto deadline = std::chrono::steady_clock::now() + longest_delay;
  while (inside > own_calls && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// After a failure the earlier registrations still stand.
void register_wait() { std::ignore = std::atexit(wait_for_calls); }

/// An exit destroys its own thread's thread-locals before it runs any handler. For the thread that
/// loaded Skerry, ours therefore comes first even if a library's first call is still under way.
[[gnu::constructor]] void watch_loading_thread() {
  struct Watch {
    ~Watch() { register_wait(); }
  };
  thread_local const Watch watch;
  pthread_atfork(nullptr, nullptr, [] { inside = own_calls; });
}

}  // namespace

NoExit::NoExit(Site& site) noexcept : calls_(site) {
  ++inside;
  holds_ = own_calls++ > 0 || !exiting;
  if (!holds_) {
    --own_calls;
    --inside;
  }
}

NoExit::~NoExit() {
  if (!holds_) {
    return;
  }
  // For an exit from any other thread. Not after every call, since each takes memory for good.
  if (std::has_single_bit(++calls_)) {
    register_wait();
  }
  --own_calls;
  --inside;
}

void NoExit::require(const char* library) const {
  if (!holds_) {
    fail(SKR_ERROR_DEVICE_LOST, "{} can't be used, since the process is exiting", library);
  }
}

}  // namespace skr
