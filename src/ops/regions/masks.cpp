#include "ops/regions/masks.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

void check_region_rank(std::string_view name, const Dims& shape) {
  if (shape.empty() || shape.size() > 3) {
    fail(SKR_ERROR_SHAPE, "{} takes 1 to 3 axes, not shape {}", name, to_string(shape));
  }
}

/// From either way of saying it to a number of axes.
int64_t check_connectivity(int64_t given, size_t rank) {
  constexpr std::array<std::array<int64_t, 3>, 3> neighbours{{{2}, {4, 8}, {6, 18, 26}}};
  constexpr std::array choices{"1, or 2", "1 or 2, or 4 or 8", "1, 2 or 3, or 6, 18 or 26"};
  for (size_t axes = 1; axes <= rank; ++axes) {
    if (given == static_cast<int64_t>(axes) || given == neighbours[rank - 1][axes - 1]) {
      return static_cast<int64_t>(axes);
    }
  }
  fail(SKR_ERROR_ARGUMENT, "the connectivity for rank {} is {} neighbours, not {}", rank,
       choices[rank - 1], given);
}

/// Dense bytes that are zero where the array is.
Source mask_of(const Place& place, const Array& array) {
  return narrowed(
      dense(place, array, size_of(array.type()) == 1 ? array.type() : DType::Bool).source());
}

Dims without_ones(const Dims& shape) {
  Dims kept;
  for (const int64_t extent : shape) {
    if (extent != 1) {
      kept.push_back(extent);
    }
  }
  return kept;
}

/// Checks the operand, and plans all but the addresses.
LabelPlan plan_labels(std::string_view name, const Array& array, int64_t connectivity) {
  check_labelled_shape(name, array.shape());
  return {.volume = volume_of(without_ones(array.shape())),
          .connectivity = check_connectivity(connectivity, array.view.rank())};
}

void check_sampling(std::span<const double> sampling, const Dims& shape) {
  if (sampling.size() > 1 && sampling.size() != shape.size()) {
    fail(SKR_ERROR_ARGUMENT, "the sampling has {} spacings, but shape {} has {} axes",
         sampling.size(), to_string(shape), shape.size());
  }
  for (const double spacing : sampling) {
    if (!std::isfinite(spacing) || spacing <= 0) {
      fail(SKR_ERROR_ARGUMENT, "the sampling must be positive and finite, not {}", spacing);
    }
    // The square of their ratio is multiplied by the cube of a length.
    if (const double least = std::ranges::min(sampling); least > 0 && spacing / least > 1e100) {
      fail(SKR_ERROR_ARGUMENT, "the sampling's {} and {} are too far apart", least, spacing);
    }
  }
}

DistancePlan plan_distances(const Dims& shape, std::span<const double> sampling) {
  std::array<int64_t, 3> extents{1, 1, 1};
  std::array<double, 3> spacings{1, 1, 1};
  size_t kept = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > INT32_MAX) {
      fail(SKR_ERROR_SHAPE, "a distance transform takes extents up to {}, not shape {}", INT32_MAX,
           to_string(shape));
    }
    if (shape[axis] != 1) {
      spacings[kept] = sampling.empty() ? 1 : sampling[axis % sampling.size()];
      extents[kept++] = shape[axis];
    }
  }
  DistancePlan plan{.volume = {extents[0], extents[1], extents[2]}};
  plan.unit = *std::min_element(spacings.data(), spacings.data() + kept);
  for (size_t axis = 0; axis < kept; ++axis) {
    const double ratio = spacings[axis] / plan.unit;
    plan.weights[axis] = ratio * ratio;
  }
  return plan;
}

}  // namespace

void check_labelled_shape(std::string_view name, const Dims& shape) {
  check_region_rank(name, shape);
  if (element_count(shape) > most_labelled) {
    fail(SKR_ERROR_SHAPE, "{} takes at most {} elements, since labels have 32 bits, not shape {}",
         name, most_labelled, to_string(shape));
  }
}

Volume volume_of(const Dims& shape) {
  const auto from_end = [&](size_t back) {
    return back <= shape.size() ? shape[shape.size() - back] : 1;
  };
  return {from_end(3), from_end(2), from_end(1)};
}

Labelling label(Backends& backends, const Array& array, int64_t connectivity) {
  LabelPlan plan = plan_labels("labelling", array, connectivity);
  const Place place = place_op(backends, {&array, 1}, array.view.count());
  if (array.view.count() == 0) {
    return {zeros(place, DType::I32, array.shape()), zeros(place, DType::I64, {})};
  }
  const Source mask = mask_of(place, array);
  Pass pass(place.backend);
  plan.mask = read(pass, mask);
  const NodePtr labels = make_output(pass, DType::I32, array.shape());
  const NodePtr count = make_output(pass, DType::I64, {});
  plan.output = labels->home->data();
  plan.count = count->home->data();
  pass.run(plan);
  return {Array::of(labels, place.by_hand), Array::of(count, place.by_hand)};
}

Array fill_holes(Backends& backends, const Array& array, int64_t connectivity) {
  LabelPlan plan = plan_labels("filling holes", array, connectivity);
  const Place place = place_op(backends, {&array, 1}, array.view.count());
  if (std::ranges::min(array.shape()) < 3) {
    return copy_to(place, array, DType::Bool);  // every element is at an edge
  }
  const Source mask = mask_of(place, array);
  Pass pass(place.backend);
  plan.mask = read(pass, mask);
  const NodePtr filled = make_output(pass, DType::Bool, array.shape());
  plan.fills_holes = true;
  plan.output = filled->home->data();
  pass.run(plan);
  return Array::of(filled, place.by_hand);
}

Array distance_transform(Backends& backends, const Array& array, std::span<const double> sampling,
                         DType type) {
  check_region_rank("a distance transform", array.shape());
  check_sampling(sampling, array.shape());
  if (!is_float(type)) {
    fail(SKR_ERROR_TYPE, "distances are f32 or f64, not {}", name_of(type));
  }
  check_shape(array.shape(), DType::F64);
  const Place place = place_op(backends, {&array, 1}, array.view.count());
  if (array.view.count() == 0) {
    return zeros(place, type, array.shape());
  }
  DistancePlan plan = plan_distances(array.shape(), sampling);
  const Source mask = mask_of(place, array);
  Pass pass(place.backend);
  const NodePtr distances = make_output(pass, type, array.shape());
  plan.mask = read(pass, mask);
  plan.type = type;
  plan.output = distances->home->data();
  pass.run(plan);
  return Array::of(distances, place.by_hand);
}

}  // namespace skr
