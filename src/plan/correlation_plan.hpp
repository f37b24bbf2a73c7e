#pragma once

#include <cstddef>
#include <cstdint>

#include "plan/planes.hpp"

namespace skr {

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
