#include "plan/correlation_plan.hpp"

#include <cstring>

namespace skr {

void CorrelationPlan::pack(const Planes& weights, std::byte* packed) const {
  const int64_t bytes = size_of(type);
  for (int64_t i = 0; i < weights.rows && weights.data != nullptr; ++i) {
    for (int64_t j = 0; j < weights.columns; ++j, packed += bytes) {
      std::memcpy(packed,
                  weights.data + (i * weights.row_stride + j * weights.column_stride) * bytes,
                  static_cast<size_t>(bytes));
    }
  }
}

}  // namespace skr
