#pragma once

#include <xmmintrin.h>

namespace skr {

/// Until the end of the scope this thread rounds to nearest, keeps subnormals and traps on nothing,
/// whatever -ffast-math, -ffpe-trap or fesetround has set. Then its modes and its exception flags
/// are as they were.
class StandardFloats {
 public:
  StandardFloats() : saved_(_mm_getcsr()) {
    if ((saved_ & ~flags) != standard) [[unlikely]] {
      _mm_setcsr(standard);
    }
  }
  StandardFloats(const StandardFloats&) = delete;
  StandardFloats& operator=(const StandardFloats&) = delete;
  ~StandardFloats() {
    if (_mm_getcsr() != saved_) [[unlikely]] {
      _mm_setcsr(saved_);
    }
  }

 private:
  static constexpr unsigned flags = _MM_EXCEPT_MASK;
  static constexpr unsigned standard = _MM_MASK_MASK;

  const unsigned saved_;
};

}  // namespace skr
