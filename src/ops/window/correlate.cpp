// Checks a correlation over any one, two or three axes, and chooses its route.
#include "ops/window/correlate.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/index_map.hpp"
#include "base/lists.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/reduce.hpp"
#include "ops/view.hpp"
#include "ops/window/arrangement.hpp"
#include "ops/window/by_digits.hpp"
#include "ops/window/signal.hpp"
#include "plan/volume_plan.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

using Wanted = ConvolveOptions::Method;

/// At one position along an axis, which it then lacks.
Array layer_of(const Array& array, size_t axis, int64_t position) {
  Array layer = narrow(array, axis, position, 1);
  layer.view.shape.erase(axis);
  layer.view.strides.erase(axis);
  return layer;
}

void drop_axis(Sliding& work, size_t nth) {
  work.outputs.erase(nth);
  work.before.erase(nth);
}

/// Whether a mask of rank 2 is better taken a row at a time than cut into an FFT's pieces.
bool is_lopsided(const Dims& shape) {
  return std::ranges::max(shape) / std::ranges::min(shape) > 4 * CorrelationPlan::largest_fft_mask;
}

/// Nothing if the back end has no such pass for it.
std::optional<Array> in_one_pass(const Sliding& work, const Array& mask) {
  const auto last_three = [](const Dims& dims) {
    return VolumePlan::Triple{dims.end()[-3], dims.end()[-2], dims.end()[-1]};
  };
  Dims shape(work.image.shape().end() - 3, work.image.shape().end());
  shape.insert(0, work.image.view.count() / element_count(shape));
  const std::optional<Layout> view = reshaped(work.image.view, shape);
  const Dims strides = view ? view->strides : dense_strides(shape);
  VolumePlan plan{.type = work.type,
                  .image_type = work.image.type(),
                  .batch = shape[0],
                  .batch_stride = strides[0],
                  .image_shape = last_three(shape),
                  .image_strides = last_three(strides),
                  .mask_shape = last_three(mask.shape()),
                  .output_shape = last_three(work.outputs),
                  .before = last_three(work.before),
                  .boundary = work.boundary,
                  .fill = work.fill_bits()};
  if (!work.place.backend.can_run(plan)) {
    return std::nullopt;
  }
  const Array image = view ? work.image : copy_to(work.place, work.image, plan.image_type);
  const Array weights = dense(work.place, mask, work.type);
  Pass pass(work.place.backend);
  plan.image = read(pass, image.source());
  plan.mask = read(pass, weights.source());
  const NodePtr output = make_output(pass, work.type, work.shape());
  plan.output = output->home->data();
  pass.run(plan);
  return Array::of(output, work.place.by_hand);
}

/// Adds up the sums under each layer along the mask's first axis.
Array by_layers(Backends& backends, const Sliding& work, const Array& mask,
                const WindowSums& sums) {
  const int64_t depth = mask.shape()[0];
  const Array image = work.extended(backends, 0, work.outputs[0] + depth - 1);
  const size_t axis = image.view.rank() - mask.view.rank();
  Sliding layer = work;
  drop_axis(layer, 0);
  Array total;
  for (int64_t at = 0; at < depth; ++at) {
    layer.image = narrow(image, axis, at, work.outputs[0]);
    const Array term = sums(layer, layer_of(mask, 0, at));
    total = at == 0 ? term : apply(backends, Op::add, work.type, {total, term});
    materialize(total);
  }
  return total;
}

Array sum_windows(Backends& backends, const Sliding& work, const Array& mask, Wanted method) {
  const auto again = [&](const Sliding& part, const Array& weights) {
    return sum_windows(backends, part, weights, method);
  };
  constexpr int64_t fewest_for_digits = 1024;
  if (!is_float(work.type) && method == Wanted::Auto &&
      std::min(mask.view.count(), element_count(work.outputs)) >= fewest_for_digits) {
    return by_digits(backends, work, mask, again);
  }
  if (mask.view.rank() == 1) {
    return correlate_rows(backends, work, mask, method);
  }
  if (mask.view.rank() == 2 && !is_lopsided(mask.shape())) {
    return correlate_planes(backends, work.planes(), mask, method);
  }
  if (mask.view.rank() == 3 && method != Wanted::Fft) {
    if (std::optional<Array> result = in_one_pass(work, mask)) {
      return *result;
    }
  }
  return by_layers(backends, work, mask, again);
}

/// The mask's axes in the image's order, but with the shortest first if there would be many layers.
Dims order_of(const Dims& axes, const Dims& mask_shape) {
  Dims order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t nth) { return axes[static_cast<size_t>(nth)]; });
  const auto extent = [&](int64_t nth) { return mask_shape[static_cast<size_t>(nth)]; };
  constexpr int64_t few_layers = 16;
  if ((axes.size() == 3 || is_lopsided(mask_shape)) && extent(order[0]) > few_layers) {
    auto* const shortest = std::ranges::min_element(order, {}, extent);
    std::rotate(order.begin(), shortest, shortest + 1);
  }
  return order;
}

Array arrange_and_sum(Backends& backends, Sliding work, Array mask, Dims axes, Wanted method) {
  const Dims order = order_of(axes, mask.shape());
  mask = transpose(mask, order);
  for (Dims* each : {&axes, &work.outputs, &work.before}) {
    *each = permuted(*each, order);
  }
  // An axis with one weight is part of the batch.
  const bool is_line = std::ranges::max(mask.shape()) == mask.view.count();
  for (size_t nth = 0; nth < axes.size();) {
    if (axes.size() > 1 && mask.shape()[nth] == 1 && (is_line || nth == 0)) {
      mask = layer_of(mask, nth, 0);
      axes.erase(nth);
      drop_axis(work, nth);
    } else {
      ++nth;
    }
  }
  const Array image = work.image;
  const auto sum_over = [&](const Array& picture, bool goes_down = false) {
    work.image = picture;
    if (goes_down) {
      work.outputs.push_back(picture.shape().back());
      work.before.push_back(0);
    }
    return sum_windows(backends, work, goes_down ? add_axes(mask, 1, 1) : mask, method);
  };
  if (axes.size() > 1) {
    return along_last_axes(backends, image, axes, sum_over);
  }
  return along_axis(backends, image, static_cast<size_t>(axes[0]),
                    mask.view.count() <= CorrelationPlan::largest_fft_mask, sum_over);
}

/// Whether the mask is much the larger, and the two could change places. That changes which
/// products have the padding in them, so it must be 0 and they must be finite.
bool are_better_swapped(Backends& backends, const Array& image, const Array& mask, const Dims& axes,
                        const ConvolveOptions& options) {
  constexpr int64_t fewest_weights = 4096;
  const auto is_finite = [&](const Array& array) {
    const Array marks = apply(backends, Op::isfinite, DType::F64, {array});
    return value_of<bool>(reduce(backends, Reduction::All, marks, DType::Bool));
  };
  return options.mode == ConvolveOptions::Mode::Full && options.boundary == Boundary::Fill &&
         options.fill == 0 && axes.size() == image.view.rank() && std::ranges::is_sorted(axes) &&
         mask.view.count() > std::max(2 * image.view.count(), fewest_weights) && is_finite(image) &&
         is_finite(mask);
}

Dims axes_for(const char* name, const Array& image, const Array& mask,
              const std::optional<Dims>& given) {
  const size_t count = mask.view.rank();
  if (count < 1 || count > 3) {
    fail(SKR_ERROR_SHAPE, "{} needs a mask of rank 1, 2 or 3, not shape {}", name,
         to_string(mask.shape()));
  }
  if (count > image.view.rank()) {
    fail(SKR_ERROR_SHAPE, "{}: the mask, of shape {}, has more axes than the image, of shape {}",
         name, to_string(mask.shape()), to_string(image.shape()));
  }
  if (given && given->size() != count) {
    fail(SKR_ERROR_ARGUMENT, "{}: axes {} must name one for each of the mask's, of shape {}", name,
         to_string(*given), to_string(mask.shape()));
  }
  Dims last(count);
  std::iota(last.begin(), last.end(), -std::ssize(last));
  return distinct_axes(name, given.value_or(last), image.shape());
}

}  // namespace

Array correlate(Backends& backends, const Array& image, const Array& mask,
                const std::optional<Dims>& axes, const ConvolveOptions& options) {
  const char* name = options.flip ? "convolve" : "correlate";
  const Dims along = axes_for(name, image, mask, axes);
  if (is_complex(image.type()) || is_complex(mask.type())) {
    return convolve_parts(backends, array_of(image, mask), options,
                          [&](std::span<const Array> parts, const ConvolveOptions& real) {
                            return correlate(backends, parts[0], parts[1], axes, real);
                          });
  }
  const Sliding work =
      check_sliding(backends, name, array_of(image, mask), along, mask.shape(), true, options);
  check_method(name, image, mask, options);
  if (image.view.count() == 0) {
    Dims shape = image.shape();
    for (size_t nth = 0; nth < along.size(); ++nth) {
      shape[static_cast<size_t>(along[nth])] = work.outputs[nth];
    }
    return deliver(zeros(work.place, work.type, shape), options);
  }
  if (are_better_swapped(backends, image, mask, along, options)) {
    ConvolveOptions convolving = options;
    convolving.flip = true;
    return correlate(backends, flipped(mask, !options.flip), image, axes, convolving);
  }
  return deliver(
      arrange_and_sum(backends, work, flipped(mask, options.flip), along, options.method), options);
}

}  // namespace skr
