#pragma once

#include <functional>
#include <span>

#include "schedule/placement.hpp"

namespace skr {

/// A window's sums over real operands, with `fill` beyond the edges of the first.
using RealSums = std::function<Array(std::span<const Array> operands, double fill)>;

/// The same sums for an image and its masks, some of which are complex. They are linear in each, so
/// this adds up those of every choice of parts. With `conjugates` it conjugates the masks.
Array by_parts(Backends& backends, std::span<const Array> operands, bool conjugates, double fill,
               const RealSums& sums);

}  // namespace skr
