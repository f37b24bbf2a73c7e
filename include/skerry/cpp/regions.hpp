// Connected regions, distances, and the measures of labels.
#ifndef SKERRY_CPP_REGIONS_HPP
#define SKERRY_CPP_REGIONS_HPP

#include <cstdint>
#include <vector>

#include "skerry/cpp/array.hpp"
#include "skerry/regions.h"

namespace skerry {

/// The labels from 1 to `count` of an array. Each measure has label 1 at position 0.
struct Regions {
  Array labels;
  std::int64_t count = SKR_ALL_LABELS;

  Computed area() const { return measure(SKR_MEASURE_AREA); }
  Computed sum(const Array& values) const { return measure(SKR_MEASURE_SUM, values); }
  Computed mean(const Array& values) const { return measure(SKR_MEASURE_MEAN, values); }
  Computed min(const Array& values) const { return measure(SKR_MEASURE_MIN, values); }
  Computed max(const Array& values) const { return measure(SKR_MEASURE_MAX, values); }
  /// Of shape [count, rank].
  Computed centroid(const Array& weights = {}) const {
    return measure(SKR_MEASURE_CENTROID, weights);
  }
  /// Of shape [count, 2, rank]: the least position, and one past the greatest.
  Computed bounding_box() const { return measure(SKR_MEASURE_BOX); }

  Computed measure(skr_measure which, const Array& values = {}) const {
    return detail::array_of(skr_measure_labels, which, labels.handle(), count, values.handle());
  }
};

inline Regions label(const Array& mask, std::int32_t connectivity = 1) {
  skr_array labels = 0;
  std::int64_t count = 0;
  check(skr_label(mask.handle(), connectivity, &labels, &count));
  return {Array::adopt(labels), count};
}

inline Computed fill_holes(const Array& mask, std::int32_t connectivity = 1) {
  return detail::array_of(skr_fill_holes, mask.handle(), connectivity);
}

inline Computed distance_transform(const Array& mask, const std::vector<double>& sampling = {},
                                   DType type = DType::f64) {
  return detail::array_of(skr_distance_transform, mask.handle(), detail::count_of(sampling),
                          sampling.data(), static_cast<skr_dtype>(type));
}

}  // namespace skerry

#endif
