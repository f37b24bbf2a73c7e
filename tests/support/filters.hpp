#pragma once

#include "support/value.hpp"

namespace test {

inline constexpr skr_boundary symmetric = SKR_BOUNDARY_SYMMETRIC;

inline Value gaussian(const Value& image, double sigma, int64_t radius = -1,
                      skr_boundary boundary = symmetric, double fill = 0) {
  return Value::made_by([&](skr_array* out) {
    return skr_gaussian_filter(image, sigma, radius, boundary, fill, out);
  });
}

inline Value box(const Value& image, int64_t rows, int64_t columns,
                 skr_boundary boundary = symmetric, double fill = 0) {
  return Value::made_by(
      [&](skr_array* out) { return skr_box_filter(image, rows, columns, boundary, fill, out); });
}

inline Value sobel(const Value& image, int64_t axis, skr_boundary boundary = symmetric,
                   double fill = 0) {
  return Value::made_by(
      [&](skr_array* out) { return skr_sobel_filter(image, axis, boundary, fill, out); });
}

}  // namespace test
