#include "plan/correlation_plan.hpp"

#include <cstring>

namespace skr {

void CorrelationPlan::pack_mask(std::byte* packed) const {
  const int64_t bytes = size_of(type);
  for (int64_t i = 0; i < mask.rows; ++i) {
    for (int64_t j = 0; j < mask.columns; ++j, packed += bytes) {
      std::memcpy(packed, mask.data + (i * mask.row_stride + j * mask.column_stride) * bytes,
                  static_cast<size_t>(bytes));
    }
  }
}

}  // namespace skr
