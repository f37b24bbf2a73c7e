// What both back ends' distance transforms share. A squared distance is an i32 or an f64.
#pragma once

#include <math.h>

#include "plan/portable/numbers.hpp"

namespace skr::portable {

/// The squared distance to nothing. Adding a real one to it doesn't overflow.
template <class Square>
inline Square beyond() {
  return is_real<Square> ? largest<Square>() : Square(1 << 30);
}

template <class Square>
inline Square square_of(Square steps, Square weight) {
  return is_real<Square> ? steps * steps * weight : steps * steps;
}

template <class T, class Square>
inline T distance_of(Square square, f64 unit) {
  const f64 distance = sqrt(f64(square)) * unit;
  return T(square < beyond<Square>() ? distance : largest<f64>());
}

}  // namespace skr::portable
