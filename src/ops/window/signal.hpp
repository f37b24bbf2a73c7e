#pragma once

#include "ops/window/sliding.hpp"

namespace skr {

/// Correlates each row of an image with a mask of rank 1 and any length.
Array correlate_rows(Backends& backends, const Sliding& work, const Array& mask,
                     ConvolveOptions::Method method);

}  // namespace skr
