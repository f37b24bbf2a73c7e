// Weights that sum to 1 do so only roughly once they are rounded, which would turn a flat 255 into
// 254.99998. So a box adds its values and divides once, and a Gaussian of integers weighs the steps
// between neighbours, which a flat region doesn't have.
#include "ops/window/filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/error.hpp"
#include "ops/formula.hpp"
#include "ops/window/by_parts.hpp"
#include "ops/window/convolve.hpp"
#include "ops/window/correlation.hpp"

namespace skr {
namespace {

using Weights = std::vector<double>;

constexpr int64_t longest_reach = int64_t{1} << 24;
constexpr int64_t longest_in_one_pass = CorrelationPlan::largest_separable_mask;

DType filtered_type(const Array& image) {
  return real_of(image.type()) == DType::F32 || size_of(image.type()) <= 2 ? DType::F32
                                                                           : DType::F64;
}

Array mask_of(Backends& backends, const Weights& weights, DType type, const Dims& shape) {
  const Place place{backends.host(), false};
  if (type == DType::F32) {
    return upload(place, type, shape, std::vector<float>(weights.begin(), weights.end()).data());
  }
  return upload(place, type, shape, weights.data());
}

/// An even mask leans towards the start, as scipy.ndimage's does. That is how a convolution is
/// aligned, so the weights go from the last element to the first.
Array filter(Backends& backends, const Array& image, const Weights& column, const Weights& row,
             DType type, Edges edges, SumForm form = {}) {
  return convolve2d(backends, image, mask_of(backends, column, type, {std::ssize(column)}),
                    mask_of(backends, row, type, {std::ssize(row)}),
                    {.flip = true,
                     .mode = ConvolveOptions::Mode::Same,
                     .boundary = edges.boundary,
                     .fill = edges.fill,
                     .form = form});
}

Array evaluated(Array array) {
  materialize(array);
  return array;
}

Weights bell(double sigma, int64_t radius) {
  Weights weights;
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

/// What each step from one element to the next adds to the middle one, under symmetric weights that
/// sum to 1: the weights beyond it, which before the middle count against it.
Weights of_steps(const Weights& weights) {
  Weights steps(weights.size() - 1);
  double beyond = 0;
  for (size_t i = 0; i < steps.size() / 2; ++i) {
    beyond += weights[i];
    steps[i] = -beyond;
    steps[steps.size() - 1 - i] = beyond;
  }
  return steps;
}

/// One of the two passes of SumForm::Steps, for a mask of any length. `axis` is 0 for the rows.
Array smooth_along(Backends& backends, const Place& place, const Array& image, size_t axis,
                   const Weights& steps, Edges edges) {
  const DType type = filtered_type(image);
  const size_t along = image.view.rank() - 2 + axis;
  const auto slide = [&](const Array& input, int64_t outputs, int64_t before, Edges rule,
                         const Weights& weights) {
    Correlation work{place, input, input.shape(), {}};
    work.shape[along] = outputs;
    work.plan.type = type;
    (axis == 0 ? work.plan.top : work.plan.left) = before;
    work.plan.boundary = rule.boundary;
    work.plan.fill = bits_of_fill(rule.fill, type);
    Dims shape{1, 1};
    shape[axis] = std::ssize(weights);
    const Array mask = mask_of(backends, weights, type, shape);
    return work.run(CorrelationPlan::Method::Direct, {&mask, 1}, {});
  };
  // Outside the image, the steps are either 0 or periodic.
  const int64_t extent = image.shape()[along];
  const int64_t radius = std::ssize(steps) / 2;
  const bool repeats = edges.boundary != Boundary::Fill && edges.boundary != Boundary::Nearest;
  const int64_t period =
      2 * (edges.boundary == Boundary::Mirror && extent > 1 ? extent - 1 : extent);
  const int64_t before = repeats ? radius : 1;
  const Array differences = slide(
      image, repeats ? std::min(period, extent + 2 * radius) : extent + 1, before, edges, {-1, 1});
  const Array change = slide(differences, extent, radius - before,
                             {repeats ? Boundary::Wrap : Boundary::Fill, 0}, steps);
  return evaluated(apply(backends, Op::add, type, {image, change}));
}

Array smooth_by_steps(Backends& backends, const Array& image, Weights steps, Edges edges) {
  if (std::ssize(steps) < longest_in_one_pass) {
    steps.push_back(0);
    std::ranges::reverse(steps);
    return filter(backends, image, steps, steps, filtered_type(image), edges, {SumForm::Steps});
  }
  constexpr int64_t plenty = int64_t{1} << 40;
  const Place place = place_op(backends, {&image, 1}, std::min(image.view.count(), plenty) * 16);
  return smooth_along(backends, place, smooth_along(backends, place, image, 0, steps, edges), 1,
                      steps, edges);
}

/// Whether a sum of this many of the type's values could need more than `digits` bits.
bool outgrows(DType type, int64_t count, int digits) {
  return std::ldexp(static_cast<double>(count), 8 * static_cast<int>(size_of(type)) - digits) > 1;
}

/// The sum over the box in f64, or in f32 where that is exact, divided by `divisor`.
Array box_sum(Backends& backends, const Array& image, const Dims& box, Edges edges, DType type,
              double divisor) {
  // Powers of two round nothing, and keep the sum of the largest floats from overflowing.
  const auto weight = [](int64_t side) {
    return 1 / static_cast<double>(std::bit_ceil(static_cast<uint64_t>(side)));
  };
  const Weights column(static_cast<size_t>(box[0]), weight(box[0]));
  const Weights row(static_cast<size_t>(box[1]), weight(box[1]));
  divisor *= column[0] * row[0];
  // A fill may be larger than any of the image's values.
  const bool is_narrow =
      type == DType::F32 && !outgrows(image.type(), element_count(box), 24) &&
      (edges.boundary != Boundary::Fill ||
       std::abs(edges.fill) < std::ldexp(1, 8 * static_cast<int>(size_of(image.type()))));
  if (std::ranges::max(box) <= longest_in_one_pass) {
    const bool widens = type == DType::F32 && !is_narrow;
    return filter(backends, image, column, row, type, edges,
                  {widens ? SumForm::WideMean : SumForm::Mean, divisor});
  }
  edges.fill = type == DType::F32 ? static_cast<float>(edges.fill) : edges.fill;
  const Array sums = filter(backends, image, column, row, is_narrow ? type : DType::F64, edges);
  return evaluated(copy_as(backends, Formula<double>(backends)(Op::divide, sums, divisor), type));
}

/// The mean of integers whose sum may not fit f64, from exact sums of their upper and lower halves.
Array mean_by_halves(Backends& backends, const Array& image, const Dims& box, Edges edges) {
  const Formula<double> reals(backends);
  const auto bits = static_cast<int>(4 * size_of(image.type()));
  const double unit = std::ldexp(1, bits);
  const auto sum_of = [&](Op op, int64_t operand, double fill) {
    const Array half = apply(backends, op, image.type(), {image, scalar(backends, operand)});
    return box_sum(backends, half, box, {edges.boundary, fill}, DType::F64, 1);
  };
  const double upper_fill = std::isfinite(edges.fill) ? std::trunc(edges.fill / unit) : 0;
  const Array upper = sum_of(Op::shift_right, bits, upper_fill);
  const Array lower = sum_of(Op::bit_and, (int64_t{1} << bits) - 1, edges.fill - upper_fill * unit);
  const auto count = static_cast<double>(element_count(box));
  const Array total = reals(Op::add, reals(Op::multiply, upper, unit), lower);
  // A total that f64 can't hold is divided in halves, each of which is exact for a flat region.
  const Array in_halves = reals(Op::add, reals(Op::multiply, reals(Op::divide, upper, count), unit),
                                reals(Op::divide, lower, count));
  return evaluated(reals(Op::select, reals(Op::less, reals(Op::abs, total), 0x1p53),
                         reals(Op::divide, total, count), in_halves));
}

}  // namespace

Array gaussian_filter(Backends& backends, const Array& image, double sigma, int64_t radius,
                      Edges edges) {
  require_image("a Gaussian filter", image);
  if (!(sigma >= 0 && sigma <= longest_reach / 4.0)) {
    fail(SKR_ERROR_ARGUMENT, "sigma must be from 0 to {}, not {}", longest_reach / 4, sigma);
  }
  if (radius < -1 || radius > longest_reach) {
    fail(SKR_ERROR_ARGUMENT, "the radius must be from 0 to {}, not {}", longest_reach, radius);
  }
  radius = radius == -1 ? std::lround(4 * sigma) : radius;
  const DType type = filtered_type(image);
  if (sigma == 0 || radius == 0 || image.view.count() == 0) {
    return copy_as(backends, image, is_complex(image.type()) ? image.type() : type);
  }
  const Weights weights = bell(sigma, radius);
  if (is_inexact(image.type())) {
    return filter(backends, image, weights, weights, type, edges);
  }
  Array smoothed = smooth_by_steps(backends, image, of_steps(weights), edges);
  if (edges.boundary != Boundary::Fill ||
      !std::isinf(type == DType::F32 ? static_cast<float>(edges.fill) : edges.fill)) {
    return smoothed;
  }
  // The step from one infinity to the next is NaN.
  const Array is_nan = apply(backends, Op::isnan, type, {smoothed});
  return apply(backends, Op::select, type, {is_nan, scalar(backends, edges.fill), smoothed});
}

Array box_filter(Backends& backends, const Array& image, int64_t rows, int64_t columns,
                 Edges edges) {
  require_image("a box filter", image);
  if (std::min(rows, columns) < 1 || std::max(rows, columns) > longest_reach) {
    fail(SKR_ERROR_ARGUMENT, "a box's sides must be from 1 to {}, not {} and {}", longest_reach,
         rows, columns);
  }
  if (is_complex(image.type())) {
    return by_parts(backends, {&image, 1}, false, edges.fill,
                    [&](std::span<const Array> part, double fill) {
                      return box_filter(backends, part[0], rows, columns, {edges.boundary, fill});
                    });
  }
  const DType type = filtered_type(image);
  if (!is_float(image.type()) && type == DType::F64 && outgrows(image.type(), rows * columns, 53)) {
    return mean_by_halves(backends, image, {rows, columns}, edges);
  }
  return box_sum(backends, image, {rows, columns}, edges, type,
                 static_cast<double>(rows * columns));
}

Array sobel_filter(Backends& backends, const Array& image, int64_t axis, Edges edges) {
  require_image("a Sobel filter", image);
  const size_t from_end = image.view.rank() - check_axis(axis, image.shape());
  if (from_end > 2) {
    fail(SKR_ERROR_INDEX, "a Sobel filter needs one of the last two axes of shape {}, not axis {}",
         to_string(image.shape()), axis);
  }
  const DType type = filtered_type(image);
  const Weights difference{1, 0, -1};
  const Weights smoothing{1, 2, 1};
  return from_end == 2 ? filter(backends, image, difference, smoothing, type, edges)
                       : filter(backends, image, smoothing, difference, type, edges);
}

}  // namespace skr
