// Turns a separable filter into passes. Its last two axes share one if they are neighbours with at
// most a few channels after them, and each other axis takes its own.
#include "ops/window/separable.hpp"

#include <algorithm>

#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/join.hpp"
#include "ops/view.hpp"
#include "ops/window/arrangement.hpp"
#include "ops/window/correlate.hpp"
#include "ops/window/signal.hpp"
#include "ops/window/sliding.hpp"

namespace skr {
namespace {

constexpr int64_t most_channels = 4;
/// Beyond this many weights, a direct sum is far slower than the other ways.
constexpr int64_t longest_direct = 256;

Array mask_of(Backends& backends, const AxisWeights& weights, DType type) {
  const Place place{backends.host(), false};
  const Dims shape{std::ssize(weights)};
  if (type == DType::F32) {
    return upload(place, type, shape, std::vector<float>(weights.begin(), weights.end()).data());
  }
  return upload(place, type, shape, weights.data());
}

bool is_short(const AxisMask& mask) {
  return std::ssize(mask.weights) <= CorrelationPlan::largest_separable_mask;
}

bool are_a_pair(const Array& image, const AxisMask& column, const AxisMask& row) {
  return column.axis + 1 == row.axis && count_after(image.shape(), row.axis) <= most_channels;
}

/// What each step from one element to the next adds to the middle one, under symmetric weights that
/// sum to 1: the weights beyond it, which before the middle count against it.
AxisWeights of_steps(const AxisWeights& weights) {
  AxisWeights steps(weights.size() - 1);
  double beyond = 0;
  for (size_t i = 0; i < steps.size() / 2; ++i) {
    beyond += weights[i];
    steps[i] = -beyond;
    steps[steps.size() - 1 - i] = beyond;
  }
  return steps;
}

/// SumForm::Steps along one of a picture's axes, for a mask of any length.
Array smooth_by_steps(Backends& backends, const Array& picture, bool goes_down,
                      const AxisWeights& steps, DType type, Edges edges) {
  constexpr int64_t plenty = int64_t{1} << 40;
  const Place place =
      place_op(backends, {&picture, 1}, std::min(picture.view.count(), plenty) * 16);
  const size_t side = goes_down ? 0 : 1;
  const Dims sides(picture.shape().end() - 2, picture.shape().end());
  const auto slide = [&](const Array& input, int64_t outputs, int64_t before, Edges rule,
                         const AxisWeights& weights) {
    Sliding work{place, input, sides, {0, 0}, type, rule.boundary, rule.fill};
    work.outputs[side] = outputs;
    work.before[side] = before;
    const Array mask = mask_of(backends, weights, type);
    const bool is_long = std::ssize(weights) > longest_direct;
    const auto method = is_long ? ConvolveOptions::Method::Auto : ConvolveOptions::Method::Direct;
    if (is_long && !goes_down) {
      work.outputs.erase(0);
      work.before.erase(0);
      return correlate_rows(backends, work, mask, method);
    }
    return correlate_planes(backends, work.planes(), add_axes(mask, 1 - side, 1), method);
  };
  // Outside the image, the steps are either 0 or periodic.
  const int64_t extent = sides[side];
  const int64_t radius = std::ssize(steps) / 2;
  const bool repeats = edges.boundary != Boundary::Fill && edges.boundary != Boundary::Nearest;
  const int64_t period =
      2 * (edges.boundary == Boundary::Mirror && extent > 1 ? extent - 1 : extent);
  const int64_t before = repeats ? radius : 1;
  const Array differences =
      slide(picture, repeats ? std::min(period, extent + 2 * radius) : extent + 1, before, edges,
            {-1, 1});
  const Array change = slide(differences, extent, radius - before,
                             {repeats ? Boundary::Wrap : Boundary::Fill, 0}, steps);
  Array smoothed = apply(backends, Op::add, type, {picture, change});
  materialize(smoothed);
  return smoothed;
}

/// A far longer box than its axis would need too large a margin.
bool is_long_box(const Array& image, const AxisMask& mask, const SeparableFilter& filter) {
  const int64_t side = std::ssize(mask.weights);
  return filter.form.kind == SumForm::Mean && side > longest_direct &&
         side <= 4 * image.shape()[mask.axis];
}

/// Sums under equal weights. Each pass makes the sums of windows four times as wide as the last's,
/// and the box takes up to three windows of each width.
Array sum_by_widening(Backends& backends, const Array& image, const AxisMask& mask,
                      const SeparableFilter& filter) {
  constexpr int64_t radix = 4;
  const auto side = std::ssize(mask.weights);
  const auto add = [&](const Array& sum, const Array& term) {
    return sum.storage ? apply(backends, Op::add, filter.type, {sum, term}) : term;
  };
  Dims front(image.view.rank(), 0);
  Dims back = front;
  front[mask.axis] = side / 2;
  back[mask.axis] = side - 1 - side / 2;
  const Array padded = pad(backends, copy_as(backends, image, filter.type), front, back,
                           filter.edges.boundary, scalar(backends, filter.edges.fill));
  Array level =
      apply(backends, Op::multiply, filter.type, {padded, scalar(backends, mask.weights[0])});
  Array total;
  for (int64_t width = 1, start = 0;; width *= radix) {
    materialize(level);
    for (; (side - start) % (radix * width) != 0; start += width) {
      total = add(total, narrow(level, mask.axis, start, image.shape()[mask.axis]));
    }
    if (total.storage) {
      materialize(total);
    }
    if (start == side) {
      return total;
    }
    const Array narrower = std::exchange(level, {});
    const int64_t count = narrower.shape()[mask.axis] - (radix - 1) * width;
    for (int64_t nth = 0; nth < radix; ++nth) {
      level = add(level, narrow(narrower, mask.axis, nth * width, count));
    }
  }
}

ConvolveOptions keeping_shape(Edges edges) {
  return {.mode = ConvolveOptions::Mode::Same, .boundary = edges.boundary, .fill = edges.fill};
}

Array apply_one(Backends& backends, const Array& image, const AxisMask& mask,
                const SeparableFilter& filter) {
  if (filter.form.kind == SumForm::Steps) {
    return along_axis(backends, image, mask.axis, true, [&](const Array& picture, bool goes_down) {
      return smooth_by_steps(backends, picture, goes_down, of_steps(mask.weights), filter.type,
                             filter.edges);
    });
  }
  if (is_long_box(image, mask, filter)) {
    return sum_by_widening(backends, image, mask, filter);
  }
  ConvolveOptions options = keeping_shape(filter.edges);
  // An FFT would round a mean's sums, whose weights aren't whole.
  if (is_short(mask) || filter.form.kind != SumForm::Products) {
    options.method = ConvolveOptions::Method::Direct;
  }
  return correlate(backends, image, mask_of(backends, mask.weights, filter.type),
                   Dims{static_cast<int64_t>(mask.axis)}, options);
}

Array apply_pair(Backends& backends, const Array& image, const AxisMask& column,
                 const AxisMask& row, const SeparableFilter& filter) {
  const bool takes_one = is_short(column) && is_short(row);
  // It is a convolution whose even masks reach further back.
  const auto backwards = [&](AxisWeights weights) {
    if (filter.form.kind == SumForm::Steps) {
      weights = of_steps(weights);
      weights.push_back(0);
    }
    std::ranges::reverse(weights);
    return mask_of(backends, weights, filter.type);
  };
  const auto over = [&](const Array& picture, int64_t channels = 1) {
    ConvolveOptions options = keeping_shape(filter.edges);
    options.flip = true;
    options.form = takes_one ? filter.form : SumForm();
    options.channels = channels;
    return filter.finish(
        convolve2d(backends, picture, backwards(column.weights), backwards(row.weights), options));
  };
  const int64_t channels = count_after(image.shape(), row.axis);
  if (takes_one && channels > 1 &&
      (std::ssize(row.weights) - 1) * channels < CorrelationPlan::widest_interleaved_mask) {
    if (const std::optional<Array> picture = merged_from(image, row.axis)) {
      return reshape(over(*picture, channels), image.shape());
    }
  }
  const auto last = static_cast<int64_t>(row.axis);
  return along_last_axes(backends, image, {last - 1, last}, over);
}

}  // namespace

bool takes_one_pass(const Array& image, const std::vector<AxisMask>& masks) {
  return masks.size() == 2 && std::ranges::all_of(masks, is_short) &&
         (are_a_pair(image, masks[0], masks[1]) || are_a_pair(image, masks[1], masks[0]));
}

Array apply_masks(Backends& backends, const Array& image, SeparableFilter filter) {
  std::vector<AxisMask>& masks = filter.masks;
  std::ranges::sort(masks, {}, &AxisMask::axis);
  const auto last = masks.end() - 1;
  const auto can_pair = [&](const AxisMask& mask) {
    return filter.form.kind == SumForm::Steps ? is_short(mask)
                                              : std::ssize(mask.weights) <= longest_direct;
  };
  const bool has_pair = masks.size() > 1 && are_a_pair(image, last[-1], *last) &&
                        can_pair(last[-1]) && can_pair(*last);
  Array sums = image;
  for (size_t nth = 0; nth < masks.size() - (has_pair ? 2 : 0); ++nth) {
    sums = apply_one(backends, sums, masks[nth], filter);
    filter.edges.fill *= masks[nth].gain;
  }
  return has_pair ? apply_pair(backends, sums, last[-1], *last, filter) : filter.finish(sums);
}

}  // namespace skr
