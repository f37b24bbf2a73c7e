#pragma once

#include <optional>

#include "array/placement.hpp"

namespace skr {

struct ConvolveOptions {
  enum class Mode : uint8_t { Full, Same, Valid };

  Mode mode = Mode::Full;
  bool flip = false;  ///< convolve rather than correlate
  std::optional<Array> into;
};

/// As skr_correlate2d and skr_convolve2d.
Array convolve2d(Backends& backends, const Array& image, const Array& mask,
                 const ConvolveOptions& options);

}  // namespace skr
