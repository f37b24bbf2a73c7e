#include "skerry/morphology.h"

#include "api/objects.hpp"
#include "ops/order/rank_filter.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

RankFiltering read_filtering(skr_array image, const skr_footprint* footprint, skr_boundary boundary,
                             double fill, skr_dtype type) {
  const skr_footprint given = read_options(&required(footprint, "footprint"));
  check_reserved(given.reserved, "the footprint's");
  if (given.axis_count < 1 || given.axis_count > 3) {
    fail(SKR_ERROR_ARGUMENT, "a footprint needs from 1 to 3 axes, not {}", given.axis_count);
  }
  constexpr std::array<int64_t, 3> last{-3, -2, -1};
  const int64_t* axes = given.axes != nullptr ? given.axes : last.data() + 3 - given.axis_count;
  Footprint chosen{to_dims(given.axis_count, axes, "axes"), {}, {}};
  if (given.sides != nullptr) {
    chosen.sides = to_dims(given.axis_count, given.sides, "sides");
  }
  if (given.mask != 0) {
    chosen.mask = Arrays::get(given.mask);
  }
  return {Arrays::get(image), chosen, to_boundary(boundary), fill, to_dtype(type)};
}

}  // namespace

skr_status skr_percentile_filter(skr_array image, double percent, const skr_footprint* footprint,
                                 skr_boundary boundary, double fill, skr_dtype type,
                                 skr_array* result) {
  return returning_array(result, [&] {
    return percentile_filter(runtime(), read_filtering(image, footprint, boundary, fill, type),
                             percent);
  });
}

skr_status skr_median_filter(skr_array image, const skr_footprint* footprint, skr_boundary boundary,
                             double fill, skr_dtype type, skr_array* result) {
  return skr_percentile_filter(image, 50, footprint, boundary, fill, type, result);
}

skr_status skr_minimum_filter(skr_array image, const skr_footprint* footprint,
                              skr_boundary boundary, double fill, skr_dtype type,
                              skr_array* result) {
  return skr_morph(SKR_MORPHOLOGY_ERODE, image, footprint, 1, boundary, fill, type, result);
}

skr_status skr_maximum_filter(skr_array image, const skr_footprint* footprint,
                              skr_boundary boundary, double fill, skr_dtype type,
                              skr_array* result) {
  return returning_array(result, [&] {
    return extreme_filter(runtime(), read_filtering(image, footprint, boundary, fill, type),
                          {Extreme::Maximum});
  });
}

skr_status skr_morph(skr_morphology operation, skr_array image, const skr_footprint* footprint,
                     int64_t iterations, skr_boundary boundary, double fill, skr_dtype type,
                     skr_array* result) {
  return returning_array(result, [&] {
    const auto run = [&](std::initializer_list<Extreme> steps) {
      return extreme_filter(runtime(), read_filtering(image, footprint, boundary, fill, type),
                            steps, iterations);
    };
    switch (operation) {
      case SKR_MORPHOLOGY_ERODE: return run({Extreme::Minimum});
      case SKR_MORPHOLOGY_DILATE: return run({Extreme::Dilation});
      case SKR_MORPHOLOGY_OPENING: return run({Extreme::Minimum, Extreme::Dilation});
      case SKR_MORPHOLOGY_CLOSING: return run({Extreme::Dilation, Extreme::Minimum});
      default: fail(SKR_ERROR_ARGUMENT, "{} is not an operation of morphology", operation);
    }
  });
}
