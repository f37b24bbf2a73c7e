// Weights that sum to 1 do so only roughly once they are rounded, which would turn a flat 255 into
// 254.99998. So a box adds its values and divides once, and a Gaussian of integers weighs the steps
// between neighbours, which a flat region doesn't have.
#include "ops/window/filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "ops/formula.hpp"
#include "ops/saturate.hpp"
#include "ops/window/arrangement.hpp"
#include "ops/window/by_parts.hpp"

namespace skr {
namespace {

constexpr int64_t longest_reach = int64_t{1} << 24;

DType filtered_type(DType type) {
  return real_of(type) == DType::F32 || size_of(type) <= 2 ? DType::F32 : DType::F64;
}

/// A filter of a real image that isn't empty.
struct Filtering {
  Backends& backends;
  Array image;
  Edges edges;
  DType working;  ///< a float
  DType result;

  Array finish(const Array& values) const { return saturated(backends, values, result); }
};

Dims check_filter(const char* name, const Array& image, const FilterOptions& options) {
  if (options.axes.empty()) {
    fail(SKR_ERROR_ARGUMENT, "{} needs at least one axis", name);
  }
  if (options.type && is_complex(image.type()) && !is_complex(*options.type)) {
    fail_to_cast(image.type(), *options.type);
  }
  return distinct_axes(name, options.axes, image.shape());
}

/// Runs `filter` on the image, or on each part of a complex one.
Array run_filter(Backends& backends, const Array& image, const FilterOptions& options,
                 const std::function<Array(const Filtering&)>& filter) {
  const DType usual = is_complex(image.type()) ? image.type() : filtered_type(image.type());
  const DType result = options.type.value_or(usual);
  if (image.view.count() == 0) {
    return copy_as(backends, image, result);
  }
  const DType working = filtered_type(result) == DType::F64 ? DType::F64 : real_of(usual);
  if (!is_complex(image.type())) {
    return filter({backends, image, options.edges, working, result});
  }
  return by_parts(
      backends, {&image, 1}, false, options.edges.fill,
      [&](std::span<const Array> part, double fill) {
        return filter(
            {backends, part[0], {options.edges.boundary, fill}, working, real_of(result)});
      });
}

AxisWeights bell(double sigma, int64_t radius) {
  AxisWeights weights;
  for (int64_t x = -radius; x <= radius; ++x) {
    const double distance = static_cast<double>(x) / sigma;
    weights.push_back(std::exp(-distance * distance / 2));
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) {
    weight /= total;
  }
  return weights;
}

Array blur(const Filtering& work, const std::vector<AxisMask>& masks) {
  Backends& backends = work.backends;
  if (masks.empty()) {
    return work.finish(copy_as(backends, work.image, work.image.type()));
  }
  const Edges edges = work.edges;
  const bool by_steps = !is_float(work.image.type());
  const bool has_fill = edges.boundary == Boundary::Fill;
  const auto finish = [&](const Array& sums) {
    // A mean of a narrow type's values needs no clipping.
    if (is_integer(work.result) && work.result == work.image.type() && size_of(work.result) <= 2 &&
        (!has_fill || edges.fill == 0)) {
      return copy_as(backends, apply(backends, Op::rint, work.working, {sums}), work.result);
    }
    if (!by_steps || !has_fill ||
        !std::isinf(work.working == DType::F32 ? static_cast<float>(edges.fill) : edges.fill)) {
      return work.finish(sums);
    }
    // The step from one infinity to the next is NaN.
    const Array is_nan = apply(backends, Op::isnan, work.working, {sums});
    return work.finish(
        apply(backends, Op::select, work.working, {is_nan, scalar(backends, edges.fill), sums}));
  };
  const SumForm form{by_steps ? SumForm::Steps : SumForm::Products};
  return apply_masks(backends, work.image, {masks, work.working, edges, form, finish});
}

/// Whether a sum of this many of the type's values could need more than `digits` bits.
bool outgrows(DType type, double count, int digits) {
  return std::ldexp(count, 8 * static_cast<int>(size_of(type)) - digits) > 1;
}

struct BoxMasks {
  BoxMasks(const Dims& axes, const Dims& sides) {
    for (size_t nth = 0; nth < axes.size(); ++nth) {
      // Powers of two round nothing, and keep the sum of the largest floats from overflowing.
      const auto side = static_cast<size_t>(sides[nth]);
      const double weight = 1 / static_cast<double>(std::bit_ceil(side));
      masks.push_back({static_cast<size_t>(axes[nth]), AxisWeights(side, weight),
                       weight * static_cast<double>(side)});
      count *= static_cast<double>(side);
      scale *= weight;
    }
  }

  std::vector<AxisMask> masks;
  double count = 1;
  /// What the masks multiply the sum by.
  double scale = 1;
};

/// The sum over the box in f64, or in f32 where that is exact, divided by `divisor`.
Array box_sum(const Filtering& work, const BoxMasks& box, double divisor) {
  const Array& image = work.image;
  Edges edges = work.edges;
  divisor *= box.scale;
  // A fill may be larger than any of the image's values.
  const bool is_narrow =
      work.working == DType::F32 && !outgrows(image.type(), box.count, 24) &&
      (edges.boundary != Boundary::Fill ||
       std::abs(edges.fill) < std::ldexp(1, 8 * static_cast<int>(size_of(image.type()))));
  if (takes_one_pass(image, box.masks)) {
    const bool widens = work.working == DType::F32 && !is_narrow;
    return apply_masks(work.backends, image,
                       {box.masks,
                        work.working,
                        edges,
                        {widens ? SumForm::WideMean : SumForm::Mean, divisor},
                        [&](const Array& means) { return work.finish(means); }});
  }
  edges.fill = work.working == DType::F32 ? static_cast<float>(edges.fill) : edges.fill;
  const auto finish = [&](const Array& sums) {
    const Array quotients = Formula<double>(work.backends)(Op::divide, sums, divisor);
    Array means = work.finish(copy_as(work.backends, quotients, work.working));
    materialize(means);
    return means;
  };
  return apply_masks(
      work.backends, image,
      {box.masks, is_narrow ? DType::F32 : DType::F64, edges, {SumForm::Mean}, finish});
}

/// The mean of integers whose sum may not fit f64, from exact sums of their upper and lower halves.
Array mean_by_halves(const Filtering& work, const BoxMasks& box) {
  Backends& backends = work.backends;
  const auto [boundary, fill] = work.edges;
  const Formula<double> reals(backends);
  const auto bits = static_cast<int>(4 * size_of(work.image.type()));
  const double unit = std::ldexp(1, bits);
  const auto sum_of = [&](Op op, int64_t operand, Edges edges) {
    const Array half =
        apply(backends, op, work.image.type(), {work.image, scalar(backends, operand)});
    return box_sum({backends, half, edges, DType::F64, DType::F64}, box, 1);
  };
  const double upper_fill = std::isfinite(fill) ? std::trunc(fill / unit) : 0;
  const Array upper = sum_of(Op::shift_right, bits, {boundary, upper_fill});
  const Array lower =
      sum_of(Op::bit_and, (int64_t{1} << bits) - 1, {boundary, fill - upper_fill * unit});
  const double count = box.count;
  const Array total = reals(Op::add, reals(Op::multiply, upper, unit), lower);
  // A total that f64 can't hold is divided in halves, each of which is exact for a flat region.
  const Array in_halves = reals(Op::add, reals(Op::multiply, reals(Op::divide, upper, count), unit),
                                reals(Op::divide, lower, count));
  Array means = work.finish(reals(Op::select, reals(Op::less, reals(Op::abs, total), 0x1p53),
                                  reals(Op::divide, total, count), in_halves));
  materialize(means);
  return means;
}

}  // namespace

Array gaussian_filter(Backends& backends, const Array& image, std::span<const double> sigmas,
                      const Dims& radii, const FilterOptions& options) {
  const Dims axes = check_filter("a Gaussian filter", image, options);
  std::vector<AxisMask> masks;
  for (size_t nth = 0; nth < axes.size(); ++nth) {
    const double sigma = sigmas[nth];
    if (!(sigma >= 0 && sigma <= longest_reach / 4.0)) {
      fail(SKR_ERROR_ARGUMENT, "sigma must be from 0 to {}, not {}", longest_reach / 4, sigma);
    }
    if (radii[nth] < -1 || radii[nth] > longest_reach) {
      fail(SKR_ERROR_ARGUMENT, "the radius must be from 0 to {}, not {}", longest_reach,
           radii[nth]);
    }
    const int64_t radius = radii[nth] == -1 ? std::lround(4 * sigma) : radii[nth];
    if (sigma > 0 && radius > 0 && image.view.count() > 0) {
      masks.push_back({static_cast<size_t>(axes[nth]), bell(sigma, radius)});
    }
  }
  return run_filter(backends, image, options,
                    [&](const Filtering& work) { return blur(work, masks); });
}

Array box_filter(Backends& backends, const Array& image, const Dims& sides,
                 const FilterOptions& options) {
  const Dims axes = check_filter("a box filter", image, options);
  if (std::ranges::min(sides) < 1 || std::ranges::max(sides) > longest_reach) {
    fail(SKR_ERROR_ARGUMENT, "a box's sides must be from 1 to {}, not {}", longest_reach,
         to_string(sides));
  }
  return run_filter(backends, image, options, [&](const Filtering& work) {
    const BoxMasks box(axes, sides);
    const DType type = work.image.type();
    return !is_float(type) && size_of(type) > 2 && outgrows(type, box.count, 53)
               ? mean_by_halves(work, box)
               : box_sum(work, box, box.count);
  });
}

Array sobel_filter(Backends& backends, const Array& image, int64_t axis,
                   const FilterOptions& options) {
  const Dims axes = check_filter("a Sobel filter", image, options);
  const auto across = static_cast<int64_t>(check_axis(axis, image.shape()));
  if (std::ranges::count(axes, across) == 0) {
    const bool are_last =
        axes.size() == 2 && std::ranges::min(axes) + 2 == std::ssize(image.shape());
    fail(SKR_ERROR_INDEX, "a Sobel filter needs one of {} of shape {}, not axis {}",
         are_last ? "the last two axes" : "axes " + to_string(axes), to_string(image.shape()),
         axis);
  }
  std::vector<AxisMask> masks;
  for (const int64_t each : axes) {
    const auto along = static_cast<size_t>(each);
    masks.push_back(each == across ? AxisMask{along, {-1, 0, 1}, 0}
                                   : AxisMask{along, {1, 2, 1}, 4});
  }
  return run_filter(backends, image, options, [&](const Filtering& work) {
    const auto finish = [&](const Array& sums) { return work.finish(sums); };
    return apply_masks(backends, work.image, {masks, work.working, work.edges, {}, finish});
  });
}

}  // namespace skr
