#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "plan/portable/boundary.hpp"

namespace skr {

/// output[b, z, y, x] = the sum of image[b, (z, y, x) + (h, i, j) - before] * mask[h, i, j], where
/// `boundary` says what lies outside the image. Nothing is empty.
struct VolumePlan {
  using Triple = std::array<int64_t, 3>;

  /// Of the mask and the output, which are dense: f32, f64 or i64.
  DType type = DType::F64;
  DType image_type = DType::F64;
  int64_t batch = 1;
  int64_t batch_stride = 0;
  Triple image_shape{};
  Triple image_strides{};
  Triple mask_shape{};
  Triple output_shape{};
  Triple before{};
  portable::Boundary boundary = portable::Boundary::Nearest;
  uint64_t fill = 0;  ///< in the low bytes
  const std::byte* image = nullptr;
  const std::byte* mask = nullptr;
  std::byte* output = nullptr;
};

std::string summary(const VolumePlan& plan);

}  // namespace skr
