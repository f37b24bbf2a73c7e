#pragma once

#include <immintrin.h>

#include <algorithm>
#include <atomic>
#include <thread>

namespace skr {

/// A lock for sections of a few dozen instructions. Unlocking is a plain store, which halves the
/// cost of an uncontended std::mutex.
class SpinLock {
 public:
  void lock() {
    if (held_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      contend();
    }
  }

  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  /// A thread takes such locks in bursts. Waiting longer each time lets the holder finish its burst
  /// with the lock's data in its own cache.
  [[gnu::noinline]] void contend() {
    constexpr int longest_pause = 512;
    for (int pause = 16;; pause = std::min(2 * pause, longest_pause)) {
      for (int i = 0; i < pause; ++i) {
        _mm_pause();
      }
      if (!held_.load(std::memory_order_relaxed) &&
          !held_.exchange(true, std::memory_order_acquire)) {
        return;
      }
      if (pause == longest_pause) {
        std::this_thread::yield();
      }
    }
  }

  std::atomic<bool> held_ = false;
};

}  // namespace skr
