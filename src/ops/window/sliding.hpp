#pragma once

#include <functional>

#include "ops/window/convolve.hpp"
#include "ops/window/correlation.hpp"

namespace skr {

/// A mask's way over the last axes of an image, checked and placed.
struct Sliding {
  Place place;
  Array image;
  /// For each of those axes: how many outputs there are, and how far before the image the first
  /// one's window starts.
  Dims outputs;
  Dims before;
  DType type;  ///< of the sums: f32, f64 or i64
  Boundary boundary;
  double fill;

  /// Of the result.
  Dims shape() const;
  uint64_t fill_bits() const;
  /// For one or two axes of an image of rank 2 or more.
  Correlation planes() const;
  /// The `length` elements from the first window's start along the `nth` of those axes. It is lazy.
  Array extended(Backends& backends, size_t nth, int64_t length) const;
};

/// What sums the windows of a mask, which has an axis for each of the Sliding's.
using WindowSums = std::function<Array(const Sliding& work, const Array& mask)>;

/// `operands` are the image and the masks, and `axes` the image's for each of `mask_shape`'s. They
/// needn't be its last yet. In Same mode, an even mask reaches further back if `leans_back`.
Sliding check_sliding(Backends& backends, const char* name, std::span<const Array> operands,
                      const Dims& axes, const Dims& mask_shape, bool leans_back,
                      const ConvolveOptions& options);

/// Throws if the options force an FFT on integers.
void check_method(const char* name, const Array& image, const Array& mask,
                  const ConvolveOptions& options);

/// Writes the result to the options' `into` and returns that, if there is one.
Array deliver(const Array& result, const ConvolveOptions& options);

/// Reversed along every axis, if `flip`.
Array flipped(Array mask, bool flip);

}  // namespace skr
