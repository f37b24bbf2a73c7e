#pragma once

#include <atomic>

#include "base/error.hpp"

/// Ending a call early, because the program's hook says so. The hook goes on saying so until the
/// call returns, so code that swallows the failure loses nothing: the next check fails too.
namespace skr {

void set_interrupt_hook(skr_interrupt_hook hook, void* context);

/// Whether check_interrupt could throw here. If not, a wait may as well block.
bool is_interruptible();

/// Throws SKR_ERROR_INTERRUPTED if the call should stop. It takes nanoseconds. parallel_for checks
/// between ranges, so a pass needs it only where one item of a range can take long.
void check_interrupt();

inline bool is_interruption(const Error& error) { return error.status() == SKR_ERROR_INTERRUPTED; }

/// Until the end of the scope, this thread's work runs to its end.
class Uninterrupted {
 public:
  Uninterrupted() noexcept;
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

/// Makes this thread, which works for others' calls, go by their flag in place of the hook.
void follow_interrupts(const std::atomic<bool>* should_stop) noexcept;

}  // namespace skr
