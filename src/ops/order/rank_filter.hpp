#pragma once

#include "ops/order/neighbourhood.hpp"
#include "schedule/placement.hpp"

/// Filters that pick by rank, and morphology, as skerry/morphology.h defines them.
namespace skr {

struct RankFiltering {
  Array image;
  Footprint footprint;
  Boundary boundary;
  double fill;
  DType type;  ///< of the result
};

Array percentile_filter(Backends& backends, const RankFiltering& given, double percent);

enum class Extreme : uint8_t {
  Minimum,
  Maximum,
  /// The maximum over the mirrored footprint.
  Dilation,
};

/// Each of the steps in turn, `iterations` times.
Array extreme_filter(Backends& backends, const RankFiltering& given,
                     std::initializer_list<Extreme> steps, int64_t iterations = 1);

}  // namespace skr
