#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

/// Numbered as skr_boundary.
enum class Boundary : i64 { Fill, Wrap, Symmetric, Nearest, Mirror };

/// The element of [0, extent) that stands at `index`, however far outside that is; -1 for the fill.
inline i64 fold(i64 index, i64 extent, Boundary boundary) {
  if (index >= 0 && index < extent) {
    return index;
  }
  if (boundary == Boundary::Fill) {
    return -1;
  }
  if (boundary == Boundary::Nearest || extent == 1) {
    return index < 0 ? 0 : extent - 1;
  }
  const i64 repeated_edge = boundary == Boundary::Symmetric ? 1 : 0;
  const i64 period = boundary == Boundary::Wrap ? extent : 2 * (extent - 1 + repeated_edge);
  if (index < -period || index >= 2 * period) {
    index %= period;
  }
  index += index < 0 ? period : index >= period ? -period : 0;
  return index < extent ? index : period - repeated_edge - index;
}

/// The same in a row of `extent` elements that interleaves `channels` rows.
inline i64 fold_interleaved(i64 index, i64 extent, Boundary boundary, i64 channels) {
  if (channels == 1 || (index >= 0 && index < extent)) {
    return fold(index, extent, boundary);
  }
  const i64 channel = (index % channels + channels) % channels;
  const i64 pixel = fold((index - channel) / channels, extent / channels, boundary);
  return pixel < 0 ? -1 : pixel * channels + channel;
}

}  // namespace skr::portable
