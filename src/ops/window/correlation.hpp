#pragma once

#include <optional>

#include "schedule/placement.hpp"

namespace skr {

/// One correlation that has been checked and placed.
struct Correlation {
  Place place;
  Array image;
  Dims shape;  ///< of the result
  /// With its type, offsets and boundary.
  CorrelationPlan plan;

  /// The plan with the extents of the image and the output too.
  CorrelationPlan extents() const;

  /// `masks` have rank 2: the plan's `mask`, then any `row_mask`. Returns `into` if there is one.
  Array run(CorrelationPlan::Method method, std::span<const Array> masks,
            const std::optional<Array>& into) const;
};

}  // namespace skr
