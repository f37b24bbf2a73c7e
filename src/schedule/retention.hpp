#pragma once

#include "graph/orphans.hpp"

/// Frees orphans, by evaluating the results that hold them.
namespace skr::orphans {

/// What they may hold without being looked at.
constexpr int64_t allowance = 4 * MiB;
/// The most that all pending results may hold beyond their own size, unless one of them is so large
/// that two like it are more.
constexpr int64_t most_excess = 128 * MiB;

enum class Urgency : uint8_t {
  /// Now and then, and sparing the newest orphans, whose results may be about to fuse.
  Routine,
  /// For a garbage collector that asks how much memory is in use. This and a routine look spare a
  /// few results that seem to be its garbage.
  Polled,
  /// For anyone else who asks how much memory is in use.
  Prompt,
  /// Memory has run out, so any saving is worth a pass.
  Desperate,
};

/// Evaluates the results that are far smaller than the orphans that they hold. If results hold much
/// more than their own size over the whole process, it evaluates all that would save anything.
/// A result that can't be evaluated stays as it is, for its next use to report.
void release(Urgency urgency) noexcept;

inline void release_if_due() noexcept {
  if (bytes.load(std::memory_order_relaxed) > allowance) [[unlikely]] {
    release(Urgency::Routine);
  }
}

}  // namespace skr::orphans
