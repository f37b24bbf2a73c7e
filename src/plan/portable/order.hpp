// What the filters that pick by rank share between the back ends. They compare unsigned keys, so
// every method gives the same bits.
#pragma once

#include "plan/portable/boundary.hpp"

namespace skr::portable::order {

/// T is a float, or an unsigned type, which stands for any integer of its width.
template <class T>
using Key = Choose<same<T, f32>, u32, Choose<same<T, f64>, u64, T>>;

struct Coding {
  u64 flip;  ///< these bits of a key are inverted: an integer's sign, or all to reverse the order
  u64 nan;   ///< the key of any NaN: no bits or all

  template <class T>
  Key<T> key_of(T value) const {
    if constexpr (is_real<T>) {
      const auto bits = same_bits<Key<T>>(value);
      // NOLINTNEXTLINE(misc-redundant-expression)
      return value != value ? Key<T>(nan) : bits ^ to_invert(bits) ^ Key<T>(flip);
    } else {
      return T(value ^ flip);
    }
  }

  template <class T>
  T value_of(Key<T> key) const {
    key = Key<T>(key ^ flip);
    if constexpr (is_real<T>) {
      return same_bits<T>(key ^ to_invert(~key));
    } else {
      return key;
    }
  }

  /// The sign bit, and the others too if it is set.
  template <class Bits>
  static Bits to_invert(Bits bits) {
    constexpr int top = sizeof(Bits) * 8 - 1;
    return Bits(Choose<top == 63, i64, i32>(bits) >> top) | Bits(1) << top;
  }
};

struct Axis {
  i64 extent = 1;
  i64 stride = 0;
  i64 output_stride = 0;
  i64 size = 1;    ///< of the window
  i64 before = 0;  ///< how much of the window comes before its output
};

struct Offsets {
  i64 image;
  i64 output;
};

/// A batch of volumes, each of planes, rows and columns, and a window over them.
struct Frame {
  const void* image = nullptr;
  void* output = nullptr;
  Axis axes[3];
  /// The last of these is the channels, whose outputs are adjacent.
  Axis batch[4];
  Boundary boundary = Boundary::Symmetric;
  Coding coding{};
  u64 fill = 0;  ///< a key

  i64 volumes() const {
    return batch[0].extent * batch[1].extent * batch[2].extent * batch[3].extent;
  }

  Offsets volume(i64 number) const {
    Offsets offsets{0, 0};
    for (int i = 3; i >= 0 && number > 0; --i) {
      const i64 at = number % batch[i].extent;
      number /= batch[i].extent;
      offsets.image += at * batch[i].stride;
      offsets.output += at * batch[i].output_stride;
    }
    return offsets;
  }

  /// The place may be outside the volume, which starts at `offset`.
  template <class T>
  Key<T> key_at(i64 offset, const i64 (&place)[3]) const {
    for (int i = 0; i < 3; ++i) {
      const i64 at = fold(place[i], axes[i].extent, boundary);
      if (at < 0) {
        return Key<T>(fill);
      }
      offset += at * axes[i].stride;
    }
    return coding.key_of(static_cast<const T*>(image)[offset]);
  }
};

/// Adjacent elements of a tile, counted from a window's first corner.
struct Run {
  i32 offset;
  i32 length;
};

/// A large window's method. The outputs are cut into tiles, and all that a tile reads is sorted.
/// A window then slides along each line of the tile. It counts its elements that come before a
/// pivot, which takes only those that enter and leave, and moves the pivot until the count is the
/// rank.
struct Walk {
  i64 sides[3];   ///< of a tile's outputs
  i64 inputs[3];  ///< of what it reads
  i64 tiles[3];   ///< in a volume
  i64 along;      ///< the axis of the lines
  i64 rank;
  i64 first_pivot;
  /// The whole window's, then those that leave at a step, and then those that enter.
  const Run* runs;
  i64 ends[3];
  /// For each offset from a window's corner, whether it is in the window.
  const u8* covers;

  struct Tile {
    Offsets volume;
    i64 first[3];
  };

  i64 elements() const { return inputs[0] * inputs[1] * inputs[2]; }
  i64 lines() const { return sides[0] * sides[1] * sides[2] / sides[along]; }

  Tile tile(const Frame& frame, i64 number) const {
    Tile found{};
    for (int i = 2; i >= 0; --i) {
      found.first[i] = number % tiles[i] * sides[i];
      number /= tiles[i];
    }
    found.volume = frame.volume(number);
    return found;
  }

  /// `places` has the tile's elements in sorted order, and `ordinals` is its inverse. Any `pivot`
  /// will do. Returns the one that suited the line's first output.
  template <class T, class Place>
  i32 slide(const Frame& frame, const Tile& tile, i64 line, const Key<T>* keys, const Place* places,
            const i32* ordinals, i32 pivot) const {
    T* output = static_cast<T*>(frame.output) + tile.volume.output;
    i32 corner = 0;
    i32 step = 0;
    i64 length = 0;
    i32 pitch = 1;
    for (int i = 2; i >= 0; --i) {
      const i64 at = i == along ? 0 : line % sides[i];
      const i64 left = frame.axes[i].extent - tile.first[i] - at;
      if (left <= 0) {
        return pivot;
      }
      if (i == along) {
        step = pitch;
        length = left < sides[i] ? left : sides[i];
      } else {
        line /= sides[i];
      }
      output += (tile.first[i] + at) * frame.axes[i].output_stride;
      corner += i32(at) * pitch;
      pitch *= i32(inputs[i]);
    }
    const auto count = [&](i64 first, i64 end) {
      i32 total = 0;
      for (i64 i = first; i < end; ++i) {
        const Run run = runs[i];
        const i32* from = ordinals + corner + run.offset;
        for (i32 k = 0; k < run.length; ++k) {
          total += from[k] < pivot ? 1 : 0;
        }
      }
      return total;
    };
    const auto is_inside = [&](i32 ordinal) {
      const i32 offset = i32(places[ordinal]) - corner;
      return i32(covers[offset < 0 ? pitch : offset]);
    };
    i32 excess = count(0, ends[0]) - i32(rank);
    i32 suited = pivot;
    for (i64 i = 0; i < length; ++i) {
      if (i > 0) {
        excess += count(ends[1], ends[2]) - count(ends[0], ends[1]);
        corner += step;
      }
      if (excess > 0) {
        while (excess > 0) {
          excess -= is_inside(--pivot);
        }
      } else {
        while ((excess += is_inside(pivot)) <= 0) {
          ++pivot;
        }
        excess = 0;
      }
      suited = i == 0 ? pivot : suited;
      output[i * frame.axes[along].output_stride] = frame.coding.value_of<T>(keys[places[pivot]]);
    }
    return suited;
  }
};

}  // namespace skr::portable::order
