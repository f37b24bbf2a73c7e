// Ranks, counts and distinct values.
#ifndef SKERRY_CPP_STATISTICS_HPP
#define SKERRY_CPP_STATISTICS_HPP

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "skerry/cpp/reduce.hpp"
#include "skerry/statistics.h"

namespace skerry {

enum class Nan : skr_nan_rule {
  spreads = SKR_NAN_SPREADS,
  skipped = SKR_NAN_SKIPPED,
  last = SKR_NAN_LAST,
};

enum class Side : skr_side { left = SKR_SIDE_LEFT, right = SKR_SIDE_RIGHT };

namespace detail {

inline skr_rank_options rank_options(const Axes& axes, Nan nan) {
  auto options = options_for<skr_rank_options>(axes);
  options.nan = static_cast<skr_nan_rule>(nan);
  return options;
}

inline skr_dtype rank_type(const Array& x) { return static_cast<skr_dtype>(float_type(x.dtype())); }

/// An Array that names nothing stands for no weights.
inline skr_dtype bin_type(const Array& weights) {
  return static_cast<skr_dtype>(weights.handle() != 0 ? total_type(weights.dtype()) : DType::i64);
}

}  // namespace detail

inline Computed median(const Array& x, const Axes& axes = {}, Nan nan = Nan::spreads) {
  const skr_rank_options options = detail::rank_options(axes, nan);
  return detail::array_of(skr_median, x.handle(), detail::rank_type(x), &options);
}

/// The result's first axis runs through `percents`.
inline Computed percentiles(const Array& x, const std::vector<double>& percents,
                            const Axes& axes = {}, Nan nan = Nan::spreads) {
  const skr_rank_options options = detail::rank_options(axes, nan);
  return detail::array_of(skr_percentile, x.handle(), detail::count_of(percents), percents.data(),
                          detail::rank_type(x), &options);
}

inline Computed percentile(const Array& x, double percent, const Axes& axes = {},
                           Nan nan = Nan::spreads) {
  return percentiles(x, std::vector<double>(1, percent), axes, nan).slice({Slice(0)});
}

// Counts are i64, and the totals of weights have the type of their `sum`.
inline Computed bincount(const Array& x, const Array& weights = {}, std::int64_t least_bins = 0) {
  return detail::array_of(skr_bincount, x.handle(), weights.handle(), least_bins,
                          detail::bin_type(weights));
}

struct Histogram {
  Array totals;
  Array edges;
};

struct Interval {
  double first;
  double last;
};

/// Equal bins over `range`, which is by default the elements' own.
inline Histogram histogram(const Array& x, std::int64_t bins = 10,
                           std::optional<Interval> range = std::nullopt,
                           const Array& weights = {}) {
  const Interval given = range.value_or(Interval{});
  const std::array<double, 2> ends{given.first, given.last};
  skr_array totals = 0;
  skr_array edges = 0;
  check(skr_histogram(x.handle(), weights.handle(), bins, range ? ends.data() : nullptr,
                      detail::bin_type(weights), &totals, &edges));
  return {Array::adopt(totals), Array::adopt(edges)};
}

inline Computed histogram_by_edges(const Array& x, const Array& edges, const Array& weights = {}) {
  return detail::array_of(skr_histogram_by_edges, x.handle(), weights.handle(), edges.handle(),
                          detail::bin_type(weights));
}

inline Computed unique(const Array& x) {
  skr_array values = 0;
  check(skr_unique(x.handle(), &values, nullptr, nullptr, nullptr));
  return Array::adopt(values);
}

struct UniqueCounts {
  Array values;
  Array counts;
};

inline UniqueCounts unique_counts(const Array& x) {
  skr_array values = 0;
  skr_array counts = 0;
  check(skr_unique(x.handle(), &values, &counts, nullptr, nullptr));
  return {Array::adopt(values), Array::adopt(counts)};
}

struct UniqueAll {
  Array values;
  Array counts;
  Array inverse;  ///< which value each element has
  Array first;    ///< the row-major position where each value first occurs
};

inline UniqueAll unique_all(const Array& x) {
  std::array<skr_array, 4> found{};
  check(skr_unique(x.handle(), found.data(), &found[1], &found[2], &found[3]));
  return {Array::adopt(found[0]), Array::adopt(found[1]), Array::adopt(found[2]),
          Array::adopt(found[3])};
}

/// A number keeps its own type, so 0.1 isn't 0.1F.
inline Computed searchsorted(const Array& sorted, const Operand& values, Side side = Side::left) {
  return detail::array_of(skr_search_sorted, sorted.handle(), detail::Operands::handle(values),
                          static_cast<skr_side>(side));
}

}  // namespace skerry

#endif
