#include "base/interrupt.hpp"

#include <mutex>

#include "base/spin_lock.hpp"

namespace skr {
namespace {

struct InterruptHook {
  SpinLock lock;
  std::atomic<skr_interrupt_hook> hook = nullptr;
  void* context = nullptr;
};

/// Not made on first use: a wait for the device must work when the host has no memory left.
constinit InterruptHook installed;

thread_local int shields = 0;
thread_local const std::atomic<bool>* leaders_flag = nullptr;

bool hook_says_stop() {
  std::unique_lock lock(installed.lock);
  const skr_interrupt_hook hook = installed.hook;
  void* context = installed.context;
  lock.unlock();
  return hook != nullptr && hook(context) != 0;
}

}  // namespace

void set_interrupt_hook(skr_interrupt_hook hook, void* context) {
  const std::scoped_lock lock(installed.lock);
  installed.hook = hook;
  installed.context = context;
}

bool is_interruptible() { return installed.hook != nullptr && shields == 0; }

void check_interrupt() {
  if (is_interruptible() && (leaders_flag != nullptr ? leaders_flag->load() : hook_says_stop())) {
    fail(SKR_ERROR_INTERRUPTED, "the call was interrupted");
  }
}

Uninterrupted::Uninterrupted() noexcept { ++shields; }

Uninterrupted::~Uninterrupted() { --shields; }

void follow_interrupts(const std::atomic<bool>* should_stop) noexcept {
  leaders_flag = should_stop;
}

}  // namespace skr
