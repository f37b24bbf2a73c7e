#pragma once

#include <math.h>

#include "plan/portable/numbers.hpp"

namespace skr::portable {

/// The float `x` as the nearest value of the real type To, with ties to even. An integer type gives
/// 0 for a NaN, and bool counts as 0 and 1. It has the values of `saturated` in ops/saturate.hpp.
template <class To, class From>
inline To saturate(From x) {
  static_assert(is_real<From>);
  if constexpr (is_real<To>) {
    return To(x);
  } else if constexpr (same<To, bool>) {
    return x > From(0.5);
  } else if constexpr (sizeof(To) < sizeof(From)) {
    const From least = From(smallest<To>());
    const From most = From(largest<To>());
    // NOLINTNEXTLINE(misc-redundant-expression)
    const From inside = x > least ? (x < most ? x : most) : (x == x ? least : From(0));
    return To(Choose<sizeof(To) < 4, i32, i64>(rint(inside)));
  } else {
    const From whole = rint(x);
    return whole >= From(largest<To>())    ? largest<To>()
           : whole <= From(smallest<To>()) ? smallest<To>()
                                           : cast<To>(whole);
  }
}

}  // namespace skr::portable
