#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

/// Divides by multiplying. add_divisor makes it for one of the two widths.
struct Divisor {
  i64 value;
  u64 multiplier;
  u64 shift;

  i32 quotient(i32 n) const { return i32((__umulhi(u32(n), u32(multiplier)) + u32(n)) >> shift); }
  i64 quotient(i64 n) const { return i64((__umul64hi(u64(n), multiplier) + u64(n)) >> shift); }
};

}  // namespace skr::portable
