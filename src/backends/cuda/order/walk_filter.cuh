// The stages of a Walk on either side of its sort. A thread has an element of a tile, and in the
// last stage a line.
#pragma once

#include "backends/cuda/order/order_arguments.cuh"

namespace skr::portable::order {

template <class T>
struct WalkFilter {
  using Arguments = WalkArguments;

  static void run(const Arguments& arguments) {
    const Frame& frame = arguments.frame;
    const Walk& walk = arguments.walk;
    const u32 elements = u32(walk.elements());
    const u32 each = arguments.stage == Arguments::Slide ? u32(walk.lines()) : elements;
    const u32 number = blockIdx.x * blockDim.x + threadIdx.x;
    const u32 tile = number / each;
    u32 at = number % each;
    if (tile >= arguments.tiles) {
      return;
    }
    Key<T>* keys = static_cast<Key<T>*>(arguments.keys) + tile * elements;
    const i64* places = arguments.places + tile * elements;
    i32* ordinals = arguments.ordinals + tile * elements;
    if (arguments.stage == Arguments::Invert) {
      ordinals[places[at]] = i32(at);
      return;
    }
    const Walk::Tile found = walk.tile(frame, arguments.first_tile + tile);
    if (arguments.stage == Arguments::Slide) {
      walk.slide<T>(frame, found, at, keys, places, ordinals, i32(walk.first_pivot));
      return;
    }
    Key<T>& key = keys[at];
    i64 place[3];
#pragma unroll
    for (int i = 2; i >= 0; --i) {
      place[i] = found.first[i] + at % u32(walk.inputs[i]) - frame.axes[i].before;
      at /= u32(walk.inputs[i]);
    }
    key = frame.key_at<T>(found.volume.image, place);
  }
};

}  // namespace skr::portable::order
