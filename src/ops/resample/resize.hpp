#pragma once

#include "ops/resample/resampler.hpp"

namespace skr {

/// As skr_resize.
Array resize(Backends& backends, const Array& image, const Dims& extents, bool antialias,
             const ResampleOptions& options);

}  // namespace skr
