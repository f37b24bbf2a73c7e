#include "api/objects.hpp"
#include "ops/exchange.hpp"
#include "ops/regions/masks.hpp"
#include "ops/regions/measure.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

skr_status skr_label(skr_array mask, int32_t connectivity, skr_array* labels, int64_t* count) {
  return guarded([&] {
    required(labels, "labels");
    orphans::release_if_due();
    const Labelling found = label(runtime(), Arrays::get(mask), connectivity);
    const int64_t total = count != nullptr ? value_of<int64_t>(found.count) : 0;
    *labels = Arrays::add(found.labels);
    if (count != nullptr) {
      *count = total;
    }
  });
}

skr_status skr_fill_holes(skr_array mask, int32_t connectivity, skr_array* result) {
  return returning_array(result,
                         [&] { return fill_holes(runtime(), Arrays::get(mask), connectivity); });
}

skr_status skr_distance_transform(skr_array mask, int32_t count, const double* sampling,
                                  skr_dtype dtype, skr_array* result) {
  return returning_array(result, [&] {
    return distance_transform(runtime(), Arrays::get(mask), to_span(count, sampling, "sampling"),
                              to_dtype(dtype));
  });
}

skr_status skr_measure_labels(skr_measure measure, skr_array labels, int64_t count,
                              skr_array values, skr_array* result) {
  return returning_array(result, [&] {
    return measure_labels(runtime(), to_enum(measure, Measure::Box, "measure"), Arrays::get(labels),
                          count != SKR_ALL_LABELS ? std::optional(count) : std::nullopt,
                          values != 0 ? std::optional(Arrays::get(values)) : std::nullopt);
  });
}
