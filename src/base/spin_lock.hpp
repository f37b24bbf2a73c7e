#pragma once

#include <immintrin.h>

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
  [[gnu::noinline]] void contend() {
    constexpr int spins_before_yielding = 200;
    int spins = 0;
    while (held_.load(std::memory_order_relaxed) ||
           held_.exchange(true, std::memory_order_acquire)) {
      if (spins < spins_before_yielding) {
        ++spins;
        _mm_pause();
      } else {
        std::this_thread::yield();
      }
    }
  }

  std::atomic<bool> held_ = false;
};

}  // namespace skr
