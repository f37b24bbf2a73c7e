#pragma once

#include <optional>

#include "ops/window/separable.hpp"

/// Image filters, as skerry/convolve.h defines them.
namespace skr {

struct FilterOptions {
  Dims axes;
  Edges edges;
  std::optional<DType> type{};
};

/// `sigmas`, `radii` and `sides` have a value for each axis.
Array gaussian_filter(Backends& backends, const Array& image, std::span<const double> sigmas,
                      const Dims& radii, const FilterOptions& options);
Array box_filter(Backends& backends, const Array& image, const Dims& sides,
                 const FilterOptions& options);
Array sobel_filter(Backends& backends, const Array& image, int64_t axis,
                   const FilterOptions& options);

}  // namespace skr
