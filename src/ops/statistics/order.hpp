#pragma once

#include "schedule/placement.hpp"
#include "skerry/statistics.h"

/// What follows from sorted elements, as skerry/statistics.h defines it.
namespace skr {

struct DistinctOptions {
  bool counts = false;
  bool inverse = false;
  bool first = false;
};

/// What wasn't asked for has no storage.
struct Distinct {
  Array values;
  Array counts;
  Array inverse;
  Array first;
};

Distinct unique(Backends& backends, const Array& array, DistinctOptions wanted);

/// A type that holds every value of both, or else f64.
DType comparison_type(DType a, DType b);

enum class Side : uint8_t { Left = SKR_SIDE_LEFT, Right = SKR_SIDE_RIGHT };

Array search_sorted(Backends& backends, const Array& sorted, const Array& values, Side side);

}  // namespace skr
