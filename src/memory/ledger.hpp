#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>

#include "base/arithmetic.hpp"

namespace skr {

/// The bytes in use over several arenas, and their peak.
///
/// One shared counter would cost more than the rest of an allocation once threads contend for it.
/// So each arena keeps an Account, which it settles only when it is 16 MiB out. The peak is exact
/// with one arena, and within that margin for each further one.
class Ledger {
 public:
  /// One arena's share, under that arena's lock.
  class Account {
   public:
    explicit Account(Ledger& ledger) : ledger_(ledger) {}

    int64_t live() const { return live_; }

    void add(size_t bytes) {
      change(static_cast<int64_t>(bytes));
      ledger_.observe(ledger_.settled_.load(std::memory_order_relaxed) + unsettled_);
    }

    void subtract(size_t bytes) { change(-static_cast<int64_t>(bytes)); }

    void settle() {
      ledger_.settled_ += unsettled_;
      unsettled_ = 0;
    }

   private:
    void change(int64_t bytes) {
      live_ += bytes;
      unsettled_ += bytes;
      if (std::abs(unsettled_) >= static_cast<int64_t>(16 * MiB)) [[unlikely]] {
        settle();
      }
    }

    Ledger& ledger_;
    int64_t live_ = 0;
    int64_t unsettled_ = 0;
  };

  int64_t peak() const { return peak_; }
  void reset_peak(int64_t live) { peak_ = live; }

  void observe(int64_t live) {
    int64_t peak = peak_.load(std::memory_order_relaxed);
    while (live > peak) [[unlikely]] {
      if (peak_.compare_exchange_weak(peak, live)) {
        return;
      }
    }
  }

 private:
  alignas(64) std::atomic<int64_t> settled_ = 0;
  std::atomic<int64_t> peak_ = 0;
};

}  // namespace skr
