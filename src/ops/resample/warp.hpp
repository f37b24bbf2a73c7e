#pragma once

#include "ops/resample/resampler.hpp"

namespace skr {

/// As skr_affine_transform. `offset` may be empty.
Array affine_transform(Backends& backends, const Array& image, std::span<const double> matrix,
                       std::span<const double> offset, const std::optional<Dims>& extents,
                       const ResampleOptions& options);

/// As skr_rotate.
Array rotate(Backends& backends, const Array& image, double degrees, bool reshapes,
             const ResampleOptions& options);

/// As skr_map_coordinates.
Array map_coordinates(Backends& backends, const Array& image, const Array& coordinates,
                      const ResampleOptions& options);

}  // namespace skr
