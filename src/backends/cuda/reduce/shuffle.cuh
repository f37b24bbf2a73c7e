#pragma once

#include "plan/portable/accumulators.hpp"

namespace skr::portable {

/// Another lane's accumulator. All of the warp calls it.
template <class Accumulator>
inline Accumulator from_lane(Accumulator own, u32 lane) {
  own.fields([&](int, auto& field) {
    auto value = field;
    using Word = Choose<(sizeof value < 4), i32, decltype(value)>;
    field = decltype(value)(__shfl_sync(~0U, Word(value), lane));
  });
  return own;
}

}  // namespace skr::portable
