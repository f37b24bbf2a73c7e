#pragma once

#include "ops/window/convolve.hpp"

namespace skr {

/// As skr_correlate and skr_convolve.
Array correlate(Backends& backends, const Array& image, const Array& mask,
                const std::optional<Dims>& axes, const ConvolveOptions& options);

}  // namespace skr
