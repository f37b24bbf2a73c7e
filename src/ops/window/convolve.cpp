// Checks a convolution, and turns it into correlations that a back end can run.
#include "ops/window/convolve.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "base/lists.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/view.hpp"
#include "ops/window/by_parts.hpp"
#include "ops/window/correlation.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

using Mode = ConvolveOptions::Mode;
using Method = CorrelationPlan::Method;

const char* name_of(const ConvolveOptions& options) {
  return options.flip ? "convolve2d" : "correlate2d";
}

DType result_type(std::span<const Array> operands) {
  DType widest = DType::I64;
  for (const Array& operand : operands) {
    widest = is_float(operand.type()) && widest != DType::F64 ? operand.type() : widest;
  }
  return widest;
}

template <class T>
uint64_t bits_of(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

uint64_t fill_as(DType type, const ConvolveOptions& options) {
  const double fill = options.fill;
  if (is_float(type)) {
    return bits_of_fill(fill, type);
  }
  if (fill != std::trunc(fill) || fill < -0x1p63 || fill >= 0x1p63) {
    fail(SKR_ERROR_ARGUMENT, "{} of integers needs a fill that is a 64-bit integer, not {}",
         name_of(options), fill);
  }
  return bits_of(static_cast<int64_t>(fill));
}

Array flipped(Array mask, bool flip) {
  for (size_t axis = 0; flip && axis < 2; ++axis) {
    mask.view.offset += (mask.view.shape[axis] - 1) * mask.view.strides[axis];
    mask.view.strides[axis] *= -1;
  }
  return mask;
}

void check_into(const ConvolveOptions& options, const Dims& shape) {
  if (!options.into) {
    return;
  }
  require_writable(*options.into);
  if (options.into->shape() != shape) {
    fail(SKR_ERROR_SHAPE, "the result has shape {}, but the array to write it to has shape {}",
         to_string(shape), to_string(options.into->shape()));
  }
}

/// `operands` are the image and the masks, of which some are complex.
Array convolve_parts(Backends& backends, std::span<const Array> operands,
                     const ConvolveOptions& options) {
  Array result = by_parts(backends, operands, !options.flip, options.fill,
                          [&](std::span<const Array> parts, double fill) {
                            ConvolveOptions real = options;
                            real.fill = fill;
                            real.into.reset();
                            return parts.size() == 2
                                       ? convolve2d(backends, parts[0], parts[1], real)
                                       : convolve2d(backends, parts[0], parts[1], parts[2], real);
                          });
  check_into(options, result.shape());
  if (options.into) {
    write(*options.into, result.source());
  }
  return options.into.value_or(result);
}

/// Everything but the masks and the method. `operands` are the image and the masks.
Correlation prepare(Backends& backends, std::span<const Array> operands, const Dims& mask_shape,
                    const ConvolveOptions& options) {
  const Array& image = operands[0];
  const char* name = name_of(options);
  if (mask_shape[0] == 0 || mask_shape[1] == 0) {
    fail(SKR_ERROR_SHAPE, "{}: the mask is empty, with shape {}", name, to_string(mask_shape));
  }
  check_shape(mask_shape, DType::F64);
  const DType type = result_type(operands);
  Dims shape = image.shape();
  std::array<int64_t, 2> before{};
  for (size_t axis = 0; axis < 2; ++axis) {
    int64_t& extent = shape[shape.size() - 2 + axis];
    const int64_t reach = mask_shape[axis] - 1;
    if (options.mode == Mode::Valid && reach >= extent) {
      fail(SKR_ERROR_SHAPE,
           "{} in valid mode: the mask, of shape {}, doesn't fit the image, of shape {}", name,
           to_string(mask_shape), to_string(image.shape()));
    }
    if (options.mode == Mode::Full && extent == 0) {
      fail(SKR_ERROR_SHAPE, "{} in full mode: the image is empty, with shape {}", name,
           to_string(image.shape()));
    }
    if (options.mode == Mode::Same) {
      before[axis] = (reach + (options.flip ? 1 : 0)) / 2;
    } else {
      before[axis] = options.mode == Mode::Full ? reach : 0;
      extent += options.mode == Mode::Full ? reach : -reach;
    }
  }
  check_shape(shape, type);
  check_into(options, shape);
  constexpr int64_t taps_per_element_of_work = 16;
  const int64_t weight =
      std::min<int64_t>(1 + element_count(mask_shape) / taps_per_element_of_work, 1 << 20);
  const int64_t work = std::min(element_count(shape), int64_t{1} << 40) * weight;
  CorrelationPlan plan;
  plan.type = type;
  plan.form = options.form;
  plan.top = before[0];
  plan.left = before[1];
  plan.fill = options.boundary == Boundary::Fill ? fill_as(type, options) : 0;
  plan.boundary = options.mode == Mode::Valid ? Boundary::Nearest : options.boundary;
  return {place_op(backends, operands, work), image, shape, plan};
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

bool fft_is_faster(const Correlation& work, const Array& mask) {
  constexpr int64_t largest_always_direct = 7;
  if (!is_float(work.plan.type) || std::ranges::max(mask.shape()) <= largest_always_direct ||
      element_count(work.shape) == 0) {
    return false;
  }
  CorrelationPlan extents = work.extents();
  extents.mask.rows = std::min(mask.shape()[0], CorrelationPlan::largest_fft_mask);
  extents.mask.columns = std::min(mask.shape()[1], CorrelationPlan::largest_fft_mask);
  return work.place.backend.fft_is_faster(extents);
}

}  // namespace

uint64_t bits_of_fill(double fill, DType type) {
  return with_float(type, [&]<class T>(T) { return bits_of(static_cast<T>(fill)); });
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
    return convolve_parts(backends, array_of(image, mask), options);
  }
  const Correlation work = prepare(backends, array_of(image, mask), mask.shape(), options);
  const bool forced = options.method == ConvolveOptions::Method::Fft;
  if (forced && !is_float(work.plan.type)) {
    fail(SKR_ERROR_TYPE, "{} of {} with {} can't use the fft method, which is only for floats",
         name_of(options), name_of(image.type()), name_of(mask.type()));
  }
  const Array weights = flipped(mask, options.flip);
  if (forced || (options.method == ConvolveOptions::Method::Auto && fft_is_faster(work, mask))) {
    return correlate_by_fft(backends, work, weights, options.into);
  }
  return work.run(Method::Direct, {&weights, 1}, options.into);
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
    return convolve_parts(backends, array_of(image, column, row), options);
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
