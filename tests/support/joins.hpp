#pragma once

#include "support/array_calls.hpp"

namespace test {

inline Value roll(const Value& array, int64_t shift, int64_t axis) {
  return Value::made_by([&](skr_array* out) { return skr_roll(array, shift, axis, out); });
}

inline Value pad(const Value& array, const Shape& before, const Shape& after,
                 skr_boundary boundary = SKR_BOUNDARY_FILL, skr_array fill = 0) {
  return Value::made_by([&](skr_array* out) {
    return skr_pad(array, static_cast<int32_t>(before.size()), before.data(), after.data(),
                   boundary, fill, out);
  });
}

}  // namespace test
