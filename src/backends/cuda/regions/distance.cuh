// The exact distance transform, one axis at a time, bound by its searches in shared memory.
//
// Along the first axis, a word of bits and two links give any element's distance. Along each other
// one, a block has a tile of whole lines, and x takes the least of f[j] + weight * (x - j)^2. The
// best j never falls as x rises, so each level halves the gaps between the places that know theirs,
// and searches only between its neighbours' answers: a line's worth of trials for each level.
#pragma once

#include "backends/cuda/jit/warp.cuh"
#include "backends/cuda/regions/region_arguments.cuh"
#include "plan/portable/distances.hpp"

namespace skr::portable {

struct Banding {
  using Arguments = BandArguments;

  static void find_zeros(const ZeroBands& bands, const u8* mask, i64 own) {
    const i64 band = bands.plane.quotient(own);
    const i64 planes = min(bands.planes - 32 * band, i64(32));
    if (planes <= 0) {
      return;
    }
    mask += own + 31 * band * bands.plane.value;
    u32 bits = 0;
#pragma unroll 16
    for (int i = 0; i < int(planes); ++i) {
      bits |= __ldg(mask + i * bands.plane.value) == 0 ? 1U << i : 0;
    }
    bands.bits[own] = bits;
  }

  /// Two threads walk each column, one each way.
  static void link(const ZeroBands& bands, i64 own) {
    constexpr int unroll = 16;
    const i64 plane = bands.plane.value;
    if (own >= 2 * plane) {
      return;
    }
    const bool goes_back = own >= plane;
    const i64 column = own - (goes_back ? plane : 0);
    const i32 count = i32((bands.planes + 31) / 32);
    i32* links = goes_back ? bands.later : bands.earlier;
    i32 nearest = -1;
    for (i32 first = 0; first < count; first += unroll) {
      const auto band_at = [&](int i) { return goes_back ? count - 1 - first - i : first + i; };
      u32 bits[unroll];
#pragma unroll
      for (int i = 0; i < unroll; ++i) {
        bits[i] = first + i < count ? bands.bits[band_at(i) * plane + column] : 0;
      }
#pragma unroll
      for (int i = 0; i < unroll; ++i) {
        if (first + i < count) {
          links[band_at(i) * plane + column] = nearest;
        }
        if (bits[i] != 0) {
          nearest = 32 * band_at(i) + (goes_back ? __ffs(bits[i]) - 1 : 31 - __clz(bits[i]));
        }
      }
    }
  }

  static void run(const Arguments& arguments) {
    const i64 own = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    arguments.mask != nullptr ? find_zeros(arguments.bands, arguments.mask, own)
                              : link(arguments.bands, own);
  }
};

/// A tile has `capacity` elements in shared memory, or for 0 one line in the arguments' room.
template <class Square, int capacity>
struct Envelope {
  using Arguments = EnvelopeArguments;
  using Place = Choose<capacity == 0, u32, u16>;
  static constexpr int threads = Arguments::threads;

  /// The levels' steps are powers of two, which would all fall in one bank.
  static u32 padded(u32 at) { return at + at / 32; }

  /// The search for one element, whose line starts at `start` in the tile.
  struct Search {
    u32 start;
    i32 x;
    i32 low;
    i32 high;
  };

  const Arguments& arguments;
  Square* heights;
  Place* answers;
  Square weight;

  Square cost(u32 start, i32 x, i32 j) const {
    return heights[padded(start + j)] + square_of(Square(x - j), weight);
  }

  Square from_bands(i64 element) const {
    const ZeroBands& bands = arguments.bands;
    const i32 plane = i32(bands.plane.quotient(element));
    const i64 at = element - (plane - plane / 32) * bands.plane.value;
    const u32 bits = __ldg(bands.bits + at);
    const i32 earlier = __ldg(bands.earlier + at);
    const i32 later = __ldg(bands.later + at);
    const u32 behind = bits << (31 - plane % 32);
    const u32 ahead = bits >> plane % 32;
    const u32 steps = min(behind != 0   ? u32(__clz(behind))
                          : earlier < 0 ? ~0U
                                        : plane - earlier,
                          ahead != 0  ? u32(__ffs(ahead) - 1)
                          : later < 0 ? ~0U
                                      : later - plane);
    return steps == ~0U ? beyond<Square>()
                        : square_of(Square(steps), Square(arguments.band_weight));
  }

  /// Calls `use(start, x, element)` on the tile, in an order that keeps a warp's accesses together.
  template <class Use>
  void for_elements(i64 first_line, i32 lines, const Use& use) const {
    const i32 length = i32(arguments.length.value);
    const i32 room = i32(arguments.tile_lines.value);
    const i64 inner = arguments.inner.value;
#pragma unroll 2
    for (u32 i = threadIdx.x; i < u32(room) * length; i += threads) {
      const i32 major = (inner == 1 ? arguments.length : arguments.tile_lines).quotient(i32(i));
      const i32 line = inner == 1 ? major : i32(i) - major * room;
      const i32 x = inner == 1 ? i32(i) - major * length : major;
      if (line < lines) {
        const i64 outer =
            inner == 1 ? first_line + line : arguments.inner.quotient(first_line + line);
        use(u32(line) * length, x, first_line + line + (outer * (length - 1) + x) * inner);
      }
    }
  }

  /// Drops the places that are too far off to beat one of three trials.
  void narrow(Search& own) const {
    const Square bound = min(min(cost(own.start, own.x, own.low), cost(own.start, own.x, own.high)),
                             cost(own.start, own.x, min(max(own.x, own.low), own.high)));
    const f32 squared = is_real<Square> ? f32(bound / weight) : f32(bound);
    const i64 radius = i64(fminf(sqrtf(squared) * 1.00001F, 4e9F));
    own.low = i32(max(i64(own.low), own.x - radius));
    own.high = i32(min(i64(own.high), own.x + radius));
  }

  /// Tries every `step`th place, from the one that is `skip` into the range.
  i32 best_of(const Search& own, i32 skip, i32 step, Square& least) const {
    i32 best = own.low;
    least = largest<Square>();
#pragma unroll 2
    for (u32 j = u32(own.low) + skip; j <= u32(own.high); j += step) {
      const Square trial = cost(own.start, own.x, i32(j));
      best = trial < least ? i32(j) : best;
      least = trial < least ? trial : least;
    }
    return best;
  }

  i32 best_by_warp(const Search& own, int owner) const {
    const Search shared{__shfl_sync(~0U, own.start, owner), __shfl_sync(~0U, own.x, owner),
                        __shfl_sync(~0U, own.low, owner), __shfl_sync(~0U, own.high, owner)};
    Square least;
    const i32 best = best_of(shared, lane(), 32, least);
    Square overall;
    if constexpr (is_real<Square>) {
      overall = over_warp(least, [](Square a, Square b) { return min(a, b); });
    } else {
      overall = Square(warp_least(u32(least)));
    }
    return i32(warp_least(least == overall ? u32(best) : ~0U));
  }

  /// The whole warp takes the long searches one by one, unless it has many that are fairly short.
  i32 best_for(Search own, bool exists) const {
    constexpr i32 brief = 8;
    if (exists && own.high - own.low > brief) {
      narrow(own);
    }
    const bool are_many = __popc(__ballot_sync(~0U, exists && own.high - own.low > brief)) > 6;
    const bool is_long = exists && own.high - own.low > (are_many ? 64 : brief);
    Square least;
    i32 best = exists && !is_long && own.low < own.high ? best_of(own, 0, 1, least) : own.low;
    for (u32 owners = __ballot_sync(~0U, is_long); owners != 0; owners &= owners - 1) {
      const int owner = __ffs(owners) - 1;
      const i32 found = best_by_warp(own, owner);
      best = lane() == owner ? found : best;
    }
    return best;
  }

  /// Answers each x for which x + 1 is an odd multiple of `step`.
  void answer_level(i32 lines, u32 step) const {
    const u32 length = u32(arguments.length.value);
    const u32 each = (length / step + 1) / 2;
    const u32 count = each * lines;
    // A few searches are spread over all the warps.
    const int spread = min(max(__clz(count - 1) - __clz(threads - 1), 0), 5);
    for (u32 thread = threadIdx.x; thread / 32 * 32 < count << spread; thread += threads) {
      const u32 number = thread >> spread;
      const bool exists = number << spread == thread && number < count;
      const u32 line = lines == 1 ? 0 : number / each;
      const u32 x = (2 * (number - line * each) + 1) * step - 1;
      Search own{line * length, i32(x), 0, i32(length - 1)};
      if (exists && x >= step) {
        own.low = i32(answers[padded(own.start + x - step)]);
      }
      if (exists && x + step < length) {
        own.high = i32(answers[padded(own.start + x + step)]);
      }
      const i32 best = best_for(own, exists);
      if (exists) {
        answers[padded(own.start + x)] = Place(best);
      }
    }
  }

  void store(i64 element, Square square) const {
    if (arguments.distance_bytes == 0) {
      static_cast<Square*>(arguments.output)[element] = min(square, beyond<Square>());
      return;
    }
    const f64 distance = distance_of<f64>(square, arguments.unit);
    if (arguments.distance_bytes == 4) {
      static_cast<f32*>(arguments.output)[element] = f32(distance);
    } else {
      static_cast<f64*>(arguments.output)[element] = distance;
    }
  }

  void lower_tile(i64 first_line) const {
    const i32 lines = i32(min(arguments.tile_lines.value, arguments.lines - first_line));
    const Square* given = static_cast<const Square*>(arguments.given);
    for_elements(first_line, lines, [&](u32 start, i32 x, i64 element) {
      heights[padded(start + x)] = given != nullptr ? given[element] : from_bands(element);
    });
    __syncthreads();
    for (u32 step = 1U << (31 - __clz(i32(arguments.length.value))); step > 0; step /= 2) {
      answer_level(lines, step);
      __syncthreads();
    }
    for_elements(first_line, lines, [&](u32 start, i32 x, i64 element) {
      store(element, cost(start, x, i32(answers[padded(start + x)])));
    });
    __syncthreads();
  }

  static void run(const Arguments& arguments) {
    extern __shared__ __align__(16) u8 memory[];
    Square* heights = reinterpret_cast<Square*>(
        capacity == 0 ? arguments.room + blockIdx.x * arguments.room_bytes : memory);
    const u32 size = padded(capacity == 0 ? u32(arguments.length.value) : capacity);
    const Envelope envelope{arguments, heights, reinterpret_cast<Place*>(heights + size),
                            Square(arguments.weight)};
    const i64 each = arguments.tile_lines.value;
    for (i64 line = blockIdx.x * each; line < arguments.lines; line += gridDim.x * each) {
      envelope.lower_tile(line);
    }
  }
};

}  // namespace skr::portable
