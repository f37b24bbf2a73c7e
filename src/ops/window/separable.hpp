#pragma once

#include <functional>
#include <vector>

#include "ops/window/convolve.hpp"

namespace skr {

struct Edges {
  Boundary boundary;
  double fill;
};

using AxisWeights = std::vector<double>;

/// One axis's weights, from the first element that they cover. An even number of them reach one
/// further back than forwards, as scipy.ndimage's do.
struct AxisMask {
  size_t axis;
  AxisWeights weights;
  /// What they make of a flat 1, and so what the next pass must make of the fill.
  double gain = 1;
};

/// A filter that is one mask along each of some axes, and keeps the image's shape.
struct SeparableFilter {
  std::vector<AxisMask> masks;
  DType type;  ///< of the sums, a float
  Edges edges;
  /// Steps needs symmetric weights that sum to 1. A mean's divisor, and WideMean, need one pass.
  SumForm form{};
  /// An elementwise formula of the sums, which shares their last pass.
  std::function<Array(const Array&)> finish{};
};

/// Whether the masks are two that one pass applies.
bool takes_one_pass(const Array& image, const std::vector<AxisMask>& masks);

/// The image is real and isn't empty, and there is at least one mask.
Array apply_masks(Backends& backends, const Array& image, SeparableFilter filter);

}  // namespace skr
