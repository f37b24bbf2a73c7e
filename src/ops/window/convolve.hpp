#pragma once

#include <optional>

#include "schedule/placement.hpp"

namespace skr {

struct ConvolveOptions {
  enum class Mode : uint8_t { Full, Same, Valid };
  enum class Method : uint8_t { Auto, Direct, Fft };

  bool flip = false;  ///< convolve rather than correlate
  Mode mode = Mode::Full;
  Boundary boundary = Boundary::Fill;
  double fill = 0;
  Method method = Method::Auto;
  std::optional<Array> into{};
  /// Only for separable masks that take one pass.
  SumForm form{};
};

/// Throws unless the array has rank 2 or more. `name` is the operation's.
void require_image(const char* name, const Array& image);

/// `fill` as an element of `type`, which is a float.
uint64_t bits_of_fill(double fill, DType type);

/// As skr_correlate2d and skr_convolve2d.
Array convolve2d(Backends& backends, const Array& image, const Array& mask,
                 const ConvolveOptions& options);

/// As skr_correlate2d_separable and skr_convolve2d_separable.
Array convolve2d(Backends& backends, const Array& image, const Array& column, const Array& row,
                 const ConvolveOptions& options);

}  // namespace skr
