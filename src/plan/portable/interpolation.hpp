// Values between an image's elements, whose centres are at whole coordinates. `taps` is how many
// elements a point reads along each axis: 1 for the nearest, 2 for a line and 4 for a B-spline.
// Coordinates are always f64, and W is the type of the weights and the sums.
#pragma once

#include <math.h>

#include "plan/portable/boundary.hpp"

namespace skr::portable {

/// From a dense input of [batch, extents..., channels] to an output of [batch, outputs...,
/// channels]. Only as many entries count as there are axes, and none of those is 0.
struct Resampling {
  i64 batch = 1;
  i64 extents[3] = {1, 1, 1};
  i64 outputs[3] = {1, 1, 1};
  i64 channels = 1;
  f64 matrix[3][3] = {};
  f64 offset[3] = {};
  Boundary boundary = Boundary::Fill;
  u64 fill = 0;  ///< the bits of a W

  template <class W>
  W fill_as() const {
    return same_bits<W>(Choose<sizeof(W) == 4, u32, u64>(fill));
  }

  /// Where the output at `index` reads along an axis.
  template <int rank>
  f64 coordinate(int axis, const f64 (&index)[rank]) const {
    f64 sum = offset[axis];
    for (int k = 0; k < rank; ++k) {
      sum += index[k] * matrix[axis][k];
    }
    return sum;
  }
};

/// As `saturate`, but halves go away from zero, as in SciPy's interpolation, which meets many.
template <class To, class W>
inline To settled(W x) {
  if constexpr (is_real<To>) {
    return To(x);
  } else if constexpr (same<To, bool>) {
    return x >= W(0.5);
  } else {
    using Wide = Choose<sizeof(To) <= 2, W, f64>;
    // With a whole half, the sum for the last number below one would round up.
    const Wide half = Wide(sizeof(Wide) == 4 ? 0.49999997 : 0.49999999999999994);
    const Wide low = Wide(smallest<To>());
    const Wide high = Wide(largest<To>());
    Wide y = x > 0 ? x + half : x < 0 ? x - half : 0;
    y = y > low ? y : low;
    if constexpr (sizeof(To) <= 2) {
      return To(i32(y < high ? y : high));
    } else {
      return y < high ? To(y) : largest<To>();
    }
  }
}

/// The cubic B-spline, at most 1 from its middle.
template <class W>
inline W spline_crown(W distance) {
  return distance * distance * (distance - 2) * W(0.5) + W(2.0 / 3);
}

/// The same, at most 1 from either end.
template <class W>
inline W spline_tail(W from_end) {
  return from_end * from_end * from_end * W(1.0 / 6);
}

/// Of one of the taps, for a point that is `fraction` past an element.
template <int taps, class W>
inline W tap_weight(int tap, W fraction) {
  if constexpr (taps == 4) {
    const W side = tap % 2 == 1 ? fraction : 1 - fraction;
    return tap == 0 || tap == 3 ? spline_tail(side) : spline_crown(side);
  } else {
    return tap == 1 ? fraction : 1 - fraction;
  }
}

/// How many of a point's taps come before the element at or below it.
template <int taps>
inline constexpr int taps_before = taps == 4 ? 1 : 0;

/// A point's first tap follows from the floor of this.
template <int taps>
inline f64 leading(f64 coordinate) {
  return taps == 1 ? coordinate + 0.5 : coordinate;
}

/// Moves a coordinate that is outside the image to where it reads the same, within a period of the
/// image. False if it gets the fill instead.
inline bool bring_near(f64& coordinate, i64 extent, Boundary boundary) {
  const f64 last = f64(extent - 1);
  if (boundary == Boundary::Nearest && coordinate == coordinate) {
    coordinate = coordinate < 0 ? 0 : last;
    return true;
  }
  if (boundary == Boundary::Fill || !(fabs(coordinate) < largest<f64>())) {
    return false;
  }
  const f64 edge = boundary == Boundary::Symmetric ? 1 : 0;
  const f64 period = extent == 1 || boundary == Boundary::Wrap ? last + 1 : 2 * (last + edge);
  f64 near = fabs(coordinate) < period ? coordinate : fmod(coordinate, period);
  // Folding the taps would do but for halves, which SciPy rounds up after it has reflected them.
  if (boundary != Boundary::Wrap) {
    near = near < -last - edge ? near + period
           : near < 0          ? -near - edge
           : near >= last + 1  ? period - near - edge
                               : near;
  }
  coordinate = near;
  return true;
}

/// The elements that one point reads, and their weights.
template <int rank, int taps, class W, class Offset = i64>
struct Footing {
  Offset offsets[rank][taps];
  W weights[rank][taps];

  /// For taps that need no folding.
  void set(int axis, Offset first, Offset stride, W fraction) {
    for (int tap = 0; tap < taps; ++tap) {
      offsets[axis][tap] = (first + tap) * stride;
      weights[axis][tap] = tap_weight<taps>(tap, fraction);
    }
  }

  /// As `locate`, for a point that is well inside the image. False for any other.
  bool locate_inside(const Resampling& work, const f64 (&point)[rank]) {
    bool is_inside = true;
    for (int axis = 0; axis < rank; ++axis) {
      is_inside &= (point[axis] >= taps_before<taps>)&(
          point[axis] < f64(Offset(work.extents[axis]) - 1 - taps_before<taps>));
    }
    if (!is_inside) {
      return false;
    }
    auto stride = Offset(work.channels);
#pragma GCC unroll 3
    for (int axis = rank - 1; axis >= 0; stride *= Offset(work.extents[axis--])) {
      const f64 at = leading<taps>(point[axis]);
      const auto below = Offset(at);
      set(axis, below - taps_before<taps>, stride, W(at - f64(below)));
    }
    return true;
  }

  /// Whatever the coordinates, the offsets lie in the image. False if the point gets the fill.
  bool locate(const Resampling& work, const f64 (&point)[rank]) {
    const Boundary rule = work.boundary == Boundary::Fill ? Boundary::Mirror : work.boundary;
    i64 stride = work.channels;
#pragma GCC unroll 3
    for (int axis = rank - 1; axis >= 0; --axis) {
      const i64 extent = work.extents[axis];
      f64 at = point[axis];
      if (!(at >= 0 && at <= f64(extent - 1)) && !bring_near(at, extent, work.boundary)) {
        return false;
      }
      at = leading<taps>(at);
      i64 below = i64(at);
      below -= f64(below) > at ? 1 : 0;
      const i64 first = below - taps_before<taps>;
      set(axis, first, stride, W(at - f64(below)));
      if (first < 0 || first + taps > extent) {
#pragma GCC unroll 4
        for (int tap = 0; tap < taps; ++tap) {
          offsets[axis][tap] = fold(first + tap, extent, rule) * stride;
        }
      }
      stride *= extent;
    }
    return true;
  }

  /// The first axis is summed first. The nearest element keeps its bits.
  template <class T, int axis = rank - 1>
  W read(const T* image) const {
    if constexpr (axis < 0) {
      return W(*image);
    } else if constexpr (taps == 1) {
      return read<T, axis - 1>(image + offsets[axis][0]);
    } else {
      W sum = weights[axis][0] * read<T, axis - 1>(image + offsets[axis][0]);
      for (int tap = 1; tap < taps; ++tap) {
        sum += weights[axis][tap] * read<T, axis - 1>(image + offsets[axis][tap]);
      }
      return sum;
    }
  }
};

/// How an affine warp of two axes is cut into square tiles, each of which reads from a box of the
/// image that is first copied somewhere near.
struct WarpTiles {
  i64 side_bits = 0;
  i64 box[2] = {};  ///< at most the image's extents
};

/// The box of one tile. It lies inside the image, so a point that it doesn't hold takes a Footing.
template <int taps>
struct SourceBox {
  i64 origin[2];
  f64 low[2];
  f64 high[2];
  /// No point of the tile is inside the image.
  bool is_missed = false;

  SourceBox(const Resampling& work, const WarpTiles& tiles, i64 top, i64 left) {
    const f64 reach = f64((i64(1) << tiles.side_bits) - 1);
    const f64 corner[2] = {f64(top), f64(left)};
    for (int axis = 0; axis < 2; ++axis) {
      const f64 down = work.matrix[axis][0] * reach;
      const f64 across = work.matrix[axis][1] * reach;
      const f64 least =
          work.coordinate(axis, corner) + (down < 0 ? down : 0) + (across < 0 ? across : 0);
      const i64 room = work.extents[axis] - tiles.box[axis];
      const f64 start = least - taps_before<taps>;
      origin[axis] = start > f64(room) ? room : start > 0 ? i64(start) : 0;
      low[axis] = f64(origin[axis] + taps_before<taps>);
      high[axis] = f64(origin[axis] + tiles.box[axis] - 1 - taps_before<taps>);
      is_missed |= least > f64(work.extents[axis]) || least + fabs(down) + fabs(across) < -1;
    }
  }

  bool holds(f64 y, f64 x) const {
    return (y >= low[0]) & (y < high[0]) & (x >= low[1]) & (x < high[1]);
  }

  /// For a point that it holds: the first tap along an axis, counted from the origin.
  template <class W>
  i32 split(int axis, f64 coordinate, W& fraction) const {
    const f64 within = leading<taps>(coordinate) - low[axis];
    const i32 first = i32(within);
    fraction = W(within - f64(first));
    return first;
  }
};

/// A change of one axis's extent, under which output i is centred on (i + 1/2) scale - 1/2 + shift.
struct Stretch {
  f64 scale = 1;
  f64 shift = 0;
  /// The kernel is this many times as wide as usual.
  f64 width = 1;
  /// The elements that an output reads.
  i64 count = 1;

  f64 centre(i64 output) const { return (f64(output) + 0.5) * scale - 0.5 + shift; }

  /// It may be outside the image.
  i64 first(int taps, f64 centre) const {
    return taps == 1 ? i64(floor(centre + 0.5)) : i64(floor(centre - 0.5 * taps * width)) + 1;
  }
};

/// The kernel at a distance from its middle.
template <class W>
inline W kernel_at(int taps, W distance) {
  const W away = distance < 0 ? -distance : distance;
  const int reach = taps / 2;
  const W from_end = away < W(reach) ? W(reach) - away : 0;
  return taps < 4 ? from_end : away < 1 ? spline_crown(away) : spline_tail(from_end);
}

}  // namespace skr::portable
