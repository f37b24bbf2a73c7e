#pragma once

#include <functional>
#include <optional>

#include "plan/resample_plan.hpp"
#include "schedule/placement.hpp"

namespace skr {

/// Numbered as skr_interpolation.
enum class Interpolation : uint8_t { Cubic, Linear, Nearest };

struct ResampleOptions {
  Interpolation interpolation = Interpolation::Cubic;
  Boundary boundary = Boundary::Fill;
  double fill = 0;
  /// One, two or three, as the caller gave them.
  Dims axes{};
  std::optional<DType> type{};
};

/// The options' axes, counted from the first. Throws unless the image has each, once.
Dims resampled_axes(const Array& image, const ResampleOptions& options);

/// What resizing and warping share, for one real image.
struct Resampler {
  Backends& backends;
  Place place;
  ResampleOptions options;
  DType result;
  /// The type of the sums, and of the fill and any images along the way.
  DType working;
  /// Elements are only moved, so they travel as their bits.
  bool keeps_bits;

  int taps() const { return 4 >> static_cast<int>(options.interpolation); }

  /// Runs a plan whose geometry is set, giving `shape`. A plan of Points reads those `rows` of
  /// `coordinates`, which is dense.
  Array run(ResamplePlan plan, const Array& image, const Dims& shape, DType type,
            const Array* coordinates = nullptr, const Dims& rows = {}) const;
};

/// Checks the types and the result's `shape`, and calls `body` on the image, or on each part of a
/// complex one, unless the result is empty. `operands` begin with the image.
Array resample(Backends& backends, std::span<const Array> operands, const Dims& shape,
               const ResampleOptions& options,
               const std::function<Array(const Resampler&, const Array& image)>& body);

}  // namespace skr
