#pragma once

#include <cmath>

#include "support/grid.hpp"

namespace test {

inline constexpr skr_boundary symmetric = SKR_BOUNDARY_SYMMETRIC;

inline Grid line_of(const Numbers& weights, skr_dtype dtype = SKR_F64) {
  return {dtype, {std::ssize(weights)}, weights};
}

inline Grid bell(Number sigma, int64_t radius) {
  Numbers weights;
  Number total = 0;
  for (int64_t x = -radius; x <= radius; ++x) {
    total += weights.emplace_back(std::exp(-x * x / (2 * sigma * sigma)));
  }
  for (Number& weight : weights) {
    weight /= total;
  }
  return line_of(weights);
}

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
