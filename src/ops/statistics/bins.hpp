#pragma once

#include <optional>

#include "schedule/placement.hpp"

/// Counting elements into bins, as skerry/statistics.h defines it.
namespace skr {

/// What each element adds to its bin.
struct Weights {
  std::optional<Array> values;  ///< ones by default
  DType type = DType::I64;      ///< of the totals
};

struct Interval {
  double first;
  double last;
};

struct Histogram {
  Array totals;
  Array edges;
};

Array bincount(Backends& backends, const Array& array, const Weights& weights, int64_t least_bins);
Array histogram_by_edges(Backends& backends, const Array& array, const Weights& weights,
                         const Array& edges);
Histogram histogram(Backends& backends, const Array& array, const Weights& weights, int64_t bins,
                    std::optional<Interval> range);

}  // namespace skr
