#pragma once

#include <cstddef>
#include <functional>

namespace skr {

/// Calls `work` with at least `bytes` of stack: on this thread if it has that much left, and
/// otherwise on a new one, which this waits for and which no interrupt reaches.
void call_with_stack(size_t bytes, const std::function<void()>& work);

}  // namespace skr
