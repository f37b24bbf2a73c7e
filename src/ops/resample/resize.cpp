// One axis at a time. Those that shrink go first, from the outermost, and those that grow go from
// the innermost, so that the passes across rows get the least to do.
//
// A cubic resize needs the spline's filter once for each axis. An antialiased axis gets it after
// the widened B-spline has shrunk it, and any other before it is sampled.
#include "ops/resample/resize.hpp"

#include <algorithm>
#include <cmath>

#include "ops/elementwise.hpp"
#include "ops/resample/spline.hpp"
#include "ops/view.hpp"

namespace skr {
namespace {

/// Sums of more elements than this allows would lose digits in f32.
constexpr double widest_in_f32 = 64;

struct AxisChange {
  int64_t axis;
  int64_t extent;
  portable::Stretch stretch;

  bool is_widened() const { return stretch.width > 1; }
};

Array stretched(const Resampler& job, const Array& image, const AxisChange& change, int taps,
                DType type) {
  Dims shape = image.shape();
  const auto cut = shape.begin() + change.axis;
  ResamplePlan plan{.kind = ResamplePlan::Kind::Stretch, .rank = 1, .taps = taps};
  plan.stretch = change.stretch;
  plan.work.batch = element_count(Dims(shape.begin(), cut));
  plan.work.channels = element_count(Dims(cut + 1, shape.end()));
  plan.work.extents[0] = std::exchange(*cut, change.extent);
  plan.work.outputs[0] = change.extent;
  return job.run(plan, image, shape, type);
}

SmallVector<AxisChange, 3> changes_between(const Dims& from, const Dims& to, int taps,
                                           bool antialias) {
  SmallVector<AxisChange, 3> changes;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] != to[axis]) {
      const double scale = static_cast<double>(from[axis]) / static_cast<double>(to[axis]);
      const double width = antialias && taps > 1 ? std::max(scale, 1.0) : 1;
      const auto count = static_cast<int64_t>(std::ceil(taps * width));
      changes.push_back({static_cast<int64_t>(axis), to[axis], {scale, 0, width, count}});
    }
  }
  std::ranges::sort(changes, {}, [](const AxisChange& change) {
    return change.stretch.scale > 1 ? change.axis : 2 * int64_t{max_rank} - change.axis;
  });
  return changes;
}

/// Filters the image along all the axes that change, of which `sampled` are yet to.
Array sharpened(const Resampler& job, Array image, std::span<const AxisChange> widened,
                std::span<AxisChange> sampled) {
  const Boundary boundary = job.options.boundary;
  Dims axes;
  for (AxisChange& change : sampled) {
    axes.push_back(change.axis);
  }
  const bool repeats = boundary != Boundary::Fill && boundary != Boundary::Nearest;
  if (!repeats && !sampled.empty()) {
    image = with_spline_margins(job, image, axes);
    for (AxisChange& change : sampled) {
      change.stretch.shift = spline_margin;
    }
  }
  for (const AxisChange& change : widened) {
    axes.push_back(change.axis);
  }
  return spline_coefficients(job, image, axes, repeats ? boundary : Boundary::Symmetric);
}

Array resized(Resampler job, Array image, const Dims& shape, bool antialias) {
  const int taps = job.taps();
  SmallVector<AxisChange, 3> changes = changes_between(image.shape(), shape, taps, antialias);
  for (const AxisChange& change : changes) {
    job.working = change.stretch.width > widest_in_f32 ? DType::F64 : job.working;
  }
  const std::span<AxisChange> all(changes.begin(), changes.end());
  const auto widened = static_cast<size_t>(std::ranges::count_if(all, &AxisChange::is_widened));
  bool is_done = false;
  for (size_t i = 0; i <= all.size(); ++i) {
    if (taps == 4 && i == widened && !all.empty()) {
      image = sharpened(job, image, all.first(widened), all.subspan(widened));
      is_done = image.type() == job.result;
    }
    if (i < all.size()) {
      is_done = job.keeps_bits || (i + 1 == all.size() && (taps < 4 || i >= widened));
      image = stretched(job, image, all[i], taps, is_done ? job.result : job.working);
    }
  }
  if (is_done) {
    return image;
  }
  // Only to round, or to make a copy.
  const Array row = reshape(dense(job.place, image, image.type()), {1, image.view.count()});
  return reshape(stretched(job, row, {0, 1, {}}, 1, job.result), shape);
}

}  // namespace

Array resize(Backends& backends, const Array& image, const Dims& extents, bool antialias,
             const ResampleOptions& options) {
  const Dims axes = resampled_axes(image, options);
  Dims shape = image.shape();
  for (size_t i = 0; i < axes.size(); ++i) {
    shape[static_cast<size_t>(axes[i])] = extents[i];
  }
  return resample(backends, {&image, 1}, shape, options,
                  [&](const Resampler& job, const Array& part) {
                    return resized(job, part, shape, antialias);
                  });
}

}  // namespace skr
