// The filter that undoes a cubic B-spline's blur has the weights sqrt(3) (sqrt(3) - 2)^|k|. They
// fall so fast that a short mask has them all to within rounding, and unlike the usual recursion it
// runs in parallel and keeps a NaN near where it was.
#include "ops/resample/spline.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/join.hpp"
#include "ops/window/separable.hpp"

namespace skr {

Array with_spline_margins(const Resampler& job, const Array& image, const Dims& axes) {
  Dims margins(image.view.rank(), 0);
  for (const int64_t axis : axes) {
    margins[static_cast<size_t>(axis)] = spline_margin;
  }
  return pad(job.backends, dense(job.place, image, job.working), margins, margins,
             job.options.boundary, scalar(job.backends, job.options.fill));
}

Array spline_coefficients(const Resampler& job, const Array& image, const Dims& axes,
                          Boundary boundary) {
  const int reach = job.working == DType::F32 ? 13 : 28;
  AxisWeights weights;
  for (int k = -reach; k <= reach; ++k) {
    weights.push_back(std::numbers::sqrt3 * std::pow(std::numbers::sqrt3 - 2, std::abs(k)));
  }
  std::vector<AxisMask> masks;
  for (const int64_t axis : axes) {
    masks.push_back({static_cast<size_t>(axis), weights});
  }
  return apply_masks(job.backends, image, {masks, job.working, {boundary, 0}, {}, std::identity()});
}

}  // namespace skr
