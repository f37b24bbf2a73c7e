#pragma once

#include <cstddef>
#include <cstdint>

#include "base/dtype.hpp"

namespace skr {

/// A batch of matrices. Strides count elements.
struct Planes {
  std::byte* data = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t batch_stride = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 1;
};

/// output[b, y, x] = the sum over i and j of image[b, y + i, x + j] * mask[i, j].
///
/// The image and the output have a column stride of 1 and don't overlap. Nothing is empty.
struct CorrelationPlan {
  DType type = DType::F64;
  int64_t batch = 1;
  Planes image;
  Planes mask;
  Planes output;
  /// The mask is in host memory, valid only during the call, whatever the back end.
  bool mask_on_host = false;

  /// Copies a mask that is on the host, in row-major order.
  void pack_mask(std::byte* packed) const;
};

}  // namespace skr
