#pragma once

#include <functional>
#include <optional>

#include "ops/window/correlation.hpp"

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
  /// These two are as in a CorrelationPlan, and only for separable masks that take one pass.
  /// Several channels need Same mode.
  SumForm form{};
  int64_t channels = 1;
};

/// Throws unless the array has rank 2 or more. `name` is the operation's.
void require_image(const char* name, const Array& image);

/// Whether `method`, which is Fft or LineFft, is expected to beat direct sums.
bool fft_is_faster(const Correlation& work, const Dims& mask_shape, CorrelationPlan::Method method);

/// Runs a correlation with a mask of rank 2 and any size. Returns `into` if there is one.
Array correlate_planes(Backends& backends, const Correlation& work, const Array& mask,
                       ConvolveOptions::Method method, const std::optional<Array>& into = {});

using RealConvolution = std::function<Array(std::span<const Array>, const ConvolveOptions&)>;

/// `operands` are the image and the masks, of which some are complex.
Array convolve_parts(Backends& backends, std::span<const Array> operands,
                     const ConvolveOptions& options, const RealConvolution& convolve);

/// As skr_correlate2d and skr_convolve2d.
Array convolve2d(Backends& backends, const Array& image, const Array& mask,
                 const ConvolveOptions& options);

/// As skr_correlate2d_separable and skr_convolve2d_separable.
Array convolve2d(Backends& backends, const Array& image, const Array& column, const Array& row,
                 const ConvolveOptions& options);

}  // namespace skr
