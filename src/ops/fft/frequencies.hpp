#pragma once

#include "schedule/placement.hpp"

/// Where a transform's frequencies lie, as skerry/fft.h defines it.
namespace skr {

Array frequencies(Backends& backends, skr_device device, DType type, int64_t length, double spacing,
                  bool is_real);

Array shift_frequencies(Backends& backends, const Array& array, const Dims& axes, bool is_inverse);

}  // namespace skr
