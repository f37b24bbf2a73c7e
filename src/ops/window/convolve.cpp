// Checks a convolution, and turns it into correlations that a back end can run.
#include "ops/window/convolve.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/lists.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/view.hpp"
#include "ops/window/by_parts.hpp"
#include "ops/window/sliding.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

using Method = CorrelationPlan::Method;

const char* name_of(const ConvolveOptions& options) {
  return options.flip ? "convolve2d" : "correlate2d";
}

/// Everything but the masks and the method. `operands` are the image and the masks.
Correlation prepare(Backends& backends, std::span<const Array> operands, const Dims& mask_shape,
                    const ConvolveOptions& options) {
  const auto rank = static_cast<int64_t>(operands[0].view.rank());
  Correlation work = check_sliding(backends, name_of(options), operands, {rank - 2, rank - 1},
                                   mask_shape, options.flip, options)
                         .planes();
  work.plan.form = options.form;
  work.plan.channels = options.channels;
  work.plan.left *= options.channels;
  return work;
}

/// A mask too large for an FFT is cut in two, and the results added.
Array correlate_by_fft(Backends& backends, Correlation work, const Array& mask,
                       const std::optional<Array>& into) {
  const size_t axis = mask.shape()[0] >= mask.shape()[1] ? 0 : 1;
  const int64_t extent = mask.shape()[axis];
  if (extent <= CorrelationPlan::largest_fft_mask) {
    return work.run(Method::Fft, {&mask, 1}, into);
  }
  const int64_t half = extent / 2;
  const Array first = correlate_by_fft(backends, work, narrow(mask, axis, 0, half), {});
  (axis == 0 ? work.plan.top : work.plan.left) -= half;
  const Array second =
      correlate_by_fft(backends, work, narrow(mask, axis, half, extent - half), {});
  const Array sum = apply(backends, Op::add, work.plan.type, {first, second});
  materialize(sum);
  if (into) {
    write(*into, sum.source());
  }
  return into.value_or(sum);
}

}  // namespace

bool fft_is_faster(const Correlation& work, const Dims& mask_shape, Method method) {
  constexpr int64_t largest_always_direct = 7;
  if (!is_float(work.plan.type) || std::ranges::max(mask_shape) <= largest_always_direct ||
      element_count(work.shape) == 0) {
    return false;
  }
  const int64_t longest = method == Method::Fft ? CorrelationPlan::largest_fft_mask : INT64_MAX;
  CorrelationPlan extents = work.extents();
  extents.method = method == Method::Fft ? Method::Direct : method;
  extents.mask.rows = std::min(mask_shape[0], longest);
  extents.mask.columns = std::min(mask_shape[1], longest);
  return work.place.backend.fft_is_faster(extents);
}

Array correlate_planes(Backends& backends, const Correlation& work, const Array& mask,
                       ConvolveOptions::Method method, const std::optional<Array>& into) {
  if (method == ConvolveOptions::Method::Fft ||
      (method == ConvolveOptions::Method::Auto && fft_is_faster(work, mask.shape(), Method::Fft))) {
    return correlate_by_fft(backends, work, mask, into);
  }
  return work.run(Method::Direct, {&mask, 1}, into);
}

Array convolve_parts(Backends& backends, std::span<const Array> operands,
                     const ConvolveOptions& options, const RealConvolution& convolve) {
  return deliver(by_parts(backends, operands, !options.flip, options.fill,
                          [&](std::span<const Array> parts, double fill) {
                            ConvolveOptions real = options;
                            real.fill = fill;
                            real.into.reset();
                            return convolve(parts, real);
                          }),
                 options);
}

void require_image(const char* name, const Array& image) {
  if (image.view.rank() < 2) {
    fail(SKR_ERROR_SHAPE, "{} needs an image of rank 2 or more, not shape {}", name,
         to_string(image.shape()));
  }
}

Array convolve2d(Backends& backends, const Array& image, const Array& mask,
                 const ConvolveOptions& options) {
  require_image(name_of(options), image);
  if (mask.view.rank() != 2) {
    fail(SKR_ERROR_SHAPE, "{} needs a mask of rank 2, not shape {}", name_of(options),
         to_string(mask.shape()));
  }
  if (is_complex(image.type()) || is_complex(mask.type())) {
    return convolve_parts(backends, array_of(image, mask), options,
                          [&](std::span<const Array> parts, const ConvolveOptions& real) {
                            return convolve2d(backends, parts[0], parts[1], real);
                          });
  }
  const Correlation work = prepare(backends, array_of(image, mask), mask.shape(), options);
  check_method(name_of(options), image, mask, options);
  return correlate_planes(backends, work, flipped(mask, options.flip), options.method,
                          options.into);
}

Array convolve2d(Backends& backends, const Array& image, const Array& column, const Array& row,
                 const ConvolveOptions& options) {
  require_image(name_of(options), image);
  if (column.view.rank() != 1 || row.view.rank() != 1) {
    fail(SKR_ERROR_SHAPE, "a separable {} needs two masks of rank 1, not shapes {} and {}",
         name_of(options), to_string(column.shape()), to_string(row.shape()));
  }
  if (options.method == ConvolveOptions::Method::Fft) {
    fail(SKR_ERROR_ARGUMENT, "a separable {} can't use the fft method", name_of(options));
  }
  if (is_complex(image.type()) || is_complex(column.type()) || is_complex(row.type())) {
    return convolve_parts(backends, array_of(image, column, row), options,
                          [&](std::span<const Array> parts, const ConvolveOptions& real) {
                            return convolve2d(backends, parts[0], parts[1], parts[2], real);
                          });
  }
  const Dims extents{column.shape()[0], row.shape()[0]};
  const Correlation work = prepare(backends, array_of(image, column, row), extents, options);
  const std::array masks{flipped(add_axes(column, 1, 1), options.flip),
                         flipped(add_axes(row, 0, 1), options.flip)};
  if (std::ranges::max(extents) <= CorrelationPlan::largest_separable_mask ||
      element_count(work.shape) == 0) {
    return work.run(Method::Separable, masks, options.into);
  }
  // Two passes. The first is as wide as what the second reads, unless the boundary can be applied
  // again to its result: a column of the fill doesn't sum to the fill.
  const bool widens = work.plan.boundary == Boundary::Fill;
  Correlation down = work;
  down.shape.back() = widens ? work.shape.back() + extents[1] - 1 : image.shape().back();
  down.plan.left = widens ? work.plan.left : 0;
  Correlation across = work;
  across.image = down.run(Method::Direct, {masks.data(), 1}, {});
  across.plan.top = 0;
  across.plan.left -= down.plan.left;
  return across.run(Method::Direct, {&masks[1], 1}, options.into);
}

}  // namespace skr
