#pragma once

#include "ops/window/sliding.hpp"

namespace skr {

/// The wrapping sums of integers, from `sums` in f64 of digits that are short enough to be exact.
/// It waits for the operands' largest values.
Array by_digits(Backends& backends, const Sliding& work, const Array& mask, const WindowSums& sums);

}  // namespace skr
