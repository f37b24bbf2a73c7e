#include "api/objects.hpp"
#include "ops/statistics/bins.hpp"
#include "ops/statistics/order.hpp"
#include "ops/statistics/ranks.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

RankOptions to_rank_options(const skr_rank_options* options) {
  const skr_rank_options given = read_options(options);
  const NanRule nan = to_enum(given.nan, NanRule::Last, "rule for NaN");
  return {axes_in(given), given.keepdims != 0, nan};
}

Weights to_weights(skr_array weights, skr_dtype dtype) {
  const DType type = to_dtype(dtype);
  return {weights != 0 ? std::optional(Arrays::get(weights)) : std::nullopt, type};
}

}  // namespace

skr_status skr_median(skr_array array, skr_dtype dtype, const skr_rank_options* options,
                      skr_array* result) {
  return returning_array(result, [&] {
    return median(runtime(), Arrays::get(array), to_dtype(dtype), to_rank_options(options));
  });
}

skr_status skr_percentile(skr_array array, int32_t count, const double* percents, skr_dtype dtype,
                          const skr_rank_options* options, skr_array* result) {
  return returning_array(result, [&] {
    return percentile(runtime(), Arrays::get(array), to_span(count, percents, "percents"),
                      to_dtype(dtype), to_rank_options(options));
  });
}

skr_status skr_bincount(skr_array array, skr_array weights, int64_t least_bins, skr_dtype dtype,
                        skr_array* totals) {
  return returning_array(totals, [&] {
    return bincount(runtime(), Arrays::get(array), to_weights(weights, dtype), least_bins);
  });
}

skr_status skr_histogram_by_edges(skr_array array, skr_array weights, skr_array edges,
                                  skr_dtype dtype, skr_array* totals) {
  return returning_array(totals, [&] {
    return histogram_by_edges(runtime(), Arrays::get(array), to_weights(weights, dtype),
                              Arrays::get(edges));
  });
}

skr_status skr_histogram(skr_array array, skr_array weights, int64_t bins, const double* range,
                         skr_dtype dtype, skr_array* totals, skr_array* edges) {
  return guarded([&] {
    required(totals, "totals");
    orphans::release_if_due();
    const Histogram found =
        histogram(runtime(), Arrays::get(array), to_weights(weights, dtype), bins,
                  range != nullptr ? std::optional(Interval{range[0], range[1]}) : std::nullopt);
    hand_over({{totals, &found.totals}, {edges, &found.edges}});
  });
}

skr_status skr_unique(skr_array array, skr_array* values, skr_array* counts, skr_array* inverse,
                      skr_array* first) {
  return guarded([&] {
    required(values, "values");
    orphans::release_if_due();
    const Distinct found = unique(runtime(), Arrays::get(array),
                                  {counts != nullptr, inverse != nullptr, first != nullptr});
    hand_over({{values, &found.values},
               {counts, &found.counts},
               {inverse, &found.inverse},
               {first, &found.first}});
  });
}

skr_status skr_search_sorted(skr_array sorted, skr_array values, skr_side side, skr_array* result) {
  return returning_array(result, [&] {
    return search_sorted(runtime(), Arrays::get(sorted), Arrays::get(values),
                         to_enum(side, Side::Right, "side"));
  });
}
