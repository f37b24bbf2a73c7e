#pragma once

#include <span>

#include "plan/region_plans.hpp"
#include "schedule/placement.hpp"

/// The parts of a mask and the distances within them, as skerry/regions.h defines them.
namespace skr {

struct Labelling {
  Array labels;
  Array count;  ///< one i64
};

Labelling label(Backends& backends, const Array& array, int64_t connectivity);
Array fill_holes(Backends& backends, const Array& array, int64_t connectivity);
Array distance_transform(Backends& backends, const Array& array, std::span<const double> sampling,
                         DType type);

/// Throws unless the shape has 1 to 3 axes, and few enough elements for 32-bit labels.
void check_labelled_shape(std::string_view name, const Dims& shape);

/// Of at most three axes.
Volume volume_of(const Dims& shape);

}  // namespace skr
