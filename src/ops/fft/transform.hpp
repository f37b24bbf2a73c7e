#pragma once

#include <optional>

#include "plan/fft_plan.hpp"
#include "schedule/placement.hpp"

namespace skr {

struct FftOptions {
  /// Numbered as skr_fft_norm.
  enum class Norm : uint8_t { Backward, Ortho, Forward };

  Fourier::Kind kind = Fourier::Kind::Forward;
  Dims axes{};
  /// One for each axis.
  std::optional<Dims> lengths{};
  Norm norm = Norm::Backward;
};

/// As skr_fft.
Array fourier_transform(Backends& backends, const Array& array, const FftOptions& options);

}  // namespace skr
