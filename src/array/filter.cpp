#include "array/filter.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "array/convolve.hpp"
#include "array/exchange.hpp"
#include "base/error.hpp"

namespace skr {
namespace {

using Weights = std::vector<double>;

constexpr int64_t longest_reach = int64_t{1} << 24;

/// A convolution, so that an even box is aligned as scipy.ndimage's is.
Array filter(Backends& backends, const Array& image, const Weights& column, const Weights& row,
             Edges edges) {
  const auto mask = [&](const Weights& weights) {
    const Place place{backends.host(), false};
    const Dims shape{std::ssize(weights)};
    if (image.type() == DType::F32 || size_of(image.type()) <= 2) {
      return upload(place, DType::F32, shape,
                    std::vector<float>(weights.begin(), weights.end()).data());
    }
    return upload(place, DType::F64, shape, weights.data());
  };
  return convolve2d(backends, image, mask(column), mask(row),
                    {true, ConvolveOptions::Mode::Same, edges.boundary, edges.fill});
}

}  // namespace

Array gaussian_filter(Backends& backends, const Array& image, double sigma, int64_t radius,
                      Edges edges) {
  require_image("a Gaussian filter", image);
  if (!(sigma > 0 && sigma <= longest_reach / 4.0)) {
    fail(SKR_ERROR_ARGUMENT, "sigma must be above 0 and at most {}, not {}", longest_reach / 4,
         sigma);
  }
  if (radius < -1 || radius > longest_reach) {
    fail(SKR_ERROR_ARGUMENT, "the radius must be from 0 to {}, not {}", longest_reach, radius);
  }
  radius = radius == -1 ? std::lround(4 * sigma) : radius;
  Weights weights;
  for (int64_t x = -radius; x <= radius; ++x) {
    const double distance = static_cast<double>(x) / sigma;
    weights.push_back(std::exp(-distance * distance / 2));
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) {
    weight /= total;
  }
  return filter(backends, image, weights, weights, edges);
}

Array box_filter(Backends& backends, const Array& image, int64_t rows, int64_t columns,
                 Edges edges) {
  require_image("a box filter", image);
  if (std::min(rows, columns) < 1 || std::max(rows, columns) > longest_reach) {
    fail(SKR_ERROR_ARGUMENT, "a box's sides must be from 1 to {}, not {} and {}", longest_reach,
         rows, columns);
  }
  const auto even = [](int64_t side) {
    return Weights(static_cast<size_t>(side), 1 / static_cast<double>(side));
  };
  return filter(backends, image, even(rows), even(columns), edges);
}

Array sobel_filter(Backends& backends, const Array& image, int64_t axis, Edges edges) {
  require_image("a Sobel filter", image);
  const size_t from_end = image.view.rank() - check_axis(axis, image.shape());
  if (from_end > 2) {
    fail(SKR_ERROR_INDEX, "a Sobel filter needs one of the last two axes of shape {}, not axis {}",
         to_string(image.shape()), axis);
  }
  const Weights difference{1, 0, -1};
  const Weights smoothing{1, 2, 1};
  return from_end == 2 ? filter(backends, image, difference, smoothing, edges)
                       : filter(backends, image, smoothing, difference, edges);
}

}  // namespace skr
