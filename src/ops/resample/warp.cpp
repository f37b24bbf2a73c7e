#include "ops/resample/warp.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/resample/spline.hpp"
#include "ops/view.hpp"

namespace skr {
namespace {

/// How an image is seen as [batch, resampled axes, channels]. The resampled axes ascend, and the
/// channels are all the others after the first of them.
struct WarpAxes {
  WarpAxes(const Array& image, const ResampleOptions& options)
      : given(resampled_axes(image, options)),
        rows(memory_order(given)),
        first(static_cast<size_t>(std::ranges::min(given))) {
    std::ranges::reverse(rows);
    for (size_t axis = 0; axis < image.view.rank(); ++axis) {
      for (size_t i = 0; axis == first && i < rows.size(); ++i) {
        order.push_back(given[static_cast<size_t>(rows[i])]);
      }
      if (std::ranges::find(given, static_cast<int64_t>(axis)) == given.end()) {
        order.push_back(static_cast<int64_t>(axis));
      }
    }
  }

  /// The arranged shape, with `extents` in place of the resampled axes.
  Dims shape_with(const Array& image, const Dims& extents) const {
    const Dims arranged = permuted(image.shape(), order);
    Dims shape(arranged.begin(), arranged.begin() + first);
    std::ranges::copy(extents, std::back_inserter(shape));
    std::copy(arranged.begin() + first + rows.size(), arranged.end(), std::back_inserter(shape));
    return shape;
  }

  Dims given;
  /// For each resampled axis, its place in the caller's lists.
  Dims rows;
  size_t first;
  Dims order;
};

/// `plan` has its kind, its outputs and its map. The result has the arranged `shape`.
Array warped(const Resampler& job, const Array& original, const WarpAxes& axes, ResamplePlan plan,
             const Dims& shape, const Array* coordinates) {
  Array image = transpose(original, axes.order);
  plan.rank = static_cast<int>(axes.rows.size());
  plan.taps = job.taps();
  Dims places;
  for (int k = 0; k < plan.rank; ++k) {
    places.push_back(static_cast<int64_t>(axes.first) + k);
  }
  if (plan.taps == 4) {
    const Boundary boundary = job.options.boundary;
    if (boundary == Boundary::Nearest) {
      image = with_spline_margins(job, image, places);
      std::ranges::for_each(plan.work.offset, [](double& offset) { offset += spline_margin; });
    }
    image = spline_coefficients(job, image, places,
                                boundary == Boundary::Fill      ? Boundary::Mirror
                                : boundary == Boundary::Nearest ? Boundary::Symmetric
                                                                : boundary);
  }
  const auto cut = image.shape().begin() + axes.first;
  plan.work.batch = element_count(Dims(image.shape().begin(), cut));
  std::copy_n(cut, plan.rank, plan.work.extents);
  plan.work.channels = element_count(Dims(cut + plan.rank, image.shape().end()));
  return job.run(plan, image, shape, job.result, coordinates, axes.rows);
}

void require_finite(const char* name, std::span<const double> values) {
  for (const double value : values) {
    if (!std::isfinite(value)) {
      fail(SKR_ERROR_ARGUMENT, "{} must be finite, not {}", name, value);
    }
  }
}

/// Exact at right angles.
std::array<double, 2> cosine_and_sine(double degrees) {
  const double turned = std::fmod(degrees, 360);
  const double quarters = std::round(turned / 90);
  const double rest = (turned - 90 * quarters) * (std::numbers::pi / 180);
  const double c = std::cos(rest);
  const double s = std::sin(rest);
  const std::array<double, 4> cosines{c, -s, -c, s};
  const auto quarter = static_cast<size_t>(quarters + 4);
  return {cosines[quarter % 4], cosines[(quarter + 3) % 4]};
}

}  // namespace

Array affine_transform(Backends& backends, const Array& image, std::span<const double> matrix,
                       std::span<const double> offset, const std::optional<Dims>& extents,
                       const ResampleOptions& options) {
  require_finite("a warp's matrix", matrix);
  require_finite("a warp's offset", offset);
  const WarpAxes axes(image, options);
  const size_t rank = axes.rows.size();
  const Dims outputs = permuted(extents.value_or(permuted(image.shape(), axes.given)), axes.rows);
  ResamplePlan plan{.kind = ResamplePlan::Kind::Affine};
  Dims shape = image.shape();
  for (size_t i = 0; i < rank; ++i) {
    const auto row = static_cast<size_t>(axes.rows[i]);
    shape[static_cast<size_t>(axes.given[row])] = plan.work.outputs[i] = outputs[i];
    plan.work.offset[i] = offset.empty() ? 0 : offset[row];
    for (size_t k = 0; k < rank; ++k) {
      plan.work.matrix[i][k] = matrix[row * rank + static_cast<size_t>(axes.rows[k])];
    }
  }
  return resample(
      backends, {&image, 1}, shape, options, [&](const Resampler& job, const Array& part) {
        const Array arranged = warped(job, part, axes, plan, permuted(shape, axes.order), nullptr);
        return std::ranges::is_sorted(axes.order)
                   ? arranged
                   : copy_to(job.place, transpose_back(arranged, axes.order), job.result);
      });
}

Array rotate(Backends& backends, const Array& image, double degrees, bool reshapes,
             const ResampleOptions& options) {
  require_finite("an angle", {&degrees, 1});
  ResampleOptions in_order = options;
  in_order.axes = resampled_axes(image, options);
  std::ranges::sort(in_order.axes);
  const auto [c, s] = cosine_and_sine(degrees);
  Dims extents = permuted(image.shape(), in_order.axes);
  const auto rows = static_cast<double>(extents[0]);
  const auto columns = static_cast<double>(extents[1]);
  if (reshapes) {
    extents = {static_cast<int64_t>(std::floor(std::abs(c) * rows + std::abs(s) * columns + 0.5)),
               static_cast<int64_t>(std::floor(std::abs(s) * rows + std::abs(c) * columns + 0.5))};
  }
  const double y = static_cast<double>(extents[0] - 1) / 2;
  const double x = static_cast<double>(extents[1] - 1) / 2;
  const std::array matrix{c, s, -s, c};
  const std::array offset{(rows - 1) / 2 - (c * y + s * x), (columns - 1) / 2 - (c * x - s * y)};
  return affine_transform(backends, image, matrix, offset, extents, in_order);
}

Array map_coordinates(Backends& backends, const Array& image, const Array& coordinates,
                      const ResampleOptions& options) {
  if (is_complex(coordinates.type())) {
    fail(SKR_ERROR_TYPE, "coordinates must be real, not {}", name_of(coordinates.type()));
  }
  const WarpAxes axes(image, options);
  const Dims points(coordinates.shape().begin() + 1, coordinates.shape().end());
  const Dims shape = axes.shape_with(image, points);
  ResamplePlan plan{.kind = ResamplePlan::Kind::Points};
  plan.work.outputs[0] = element_count(points);
  const std::array operands{image, coordinates};
  return resample(backends, operands, shape, options, [&](const Resampler& job, const Array& part) {
    const Array rows =
        dense(job.place, coordinates, coordinates.type() == DType::F32 ? DType::F32 : DType::F64);
    return warped(job, part, axes, plan, shape, &rows);
  });
}

}  // namespace skr
