#pragma once

#include <atomic>

#include "plan/linalg_plan.hpp"

namespace skr::cpu {

/// The least fault that any thread has found.
class FirstFault {
 public:
  void note(int64_t item, Cause cause) {
    if (cause != Cause::None) [[unlikely]] {
      const uint64_t own = portable::linalg::fault_of(item, cause);
      for (uint64_t seen = least_; own < seen && !least_.compare_exchange_weak(seen, own);) {
      }
    }
  }

  /// If so, that matrix and those after it needn't be worked.
  bool precedes(int64_t item) const {
    return least_ < portable::linalg::fault_of(item, Cause::NotFinite);
  }

  uint64_t value() const { return least_; }

 private:
  std::atomic<uint64_t> least_ = portable::linalg::no_fault;
};

}  // namespace skr::cpu
