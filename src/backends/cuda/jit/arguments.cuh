// The kernels' arguments, which the host compiles too. An expression's Frame and a mask's weights
// aren't here, since their lengths vary: Launch::text has NVRTC check the size of the whole.
#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

#ifdef __CUDACC__
template <class T>
using Pointer = T*;
#else
template <class T>
using Pointer = const void*;
#endif

/// Divides by multiplying. divisor_of makes it for one of the two widths.
struct Divisor {
  i64 value;
  u64 multiplier;
  u64 shift;

#ifdef __CUDACC__
  i32 quotient(i32 n) const { return i32((__umulhi(u32(n), u32(multiplier)) + u32(n)) >> shift); }
  i64 quotient(i64 n) const { return i64((__umul64hi(u64(n), multiplier) + u64(n)) >> shift); }
#endif
};

struct MapCover {
  i64 groups;
  /// The work is cut into runs of this many blocks, and consecutive blocks go to different runs.
  i64 run_blocks;
  Divisor runs;
};

/// As skr::Surround, with every block padded to four axes.
struct Surround {
  struct Block {
    i64 end;  ///< of its elements, numbered through all the blocks
    i64 offset;
    i64 shape[4];
    i64 strides[4];
  };

  i64 thread_blocks;  ///< the launch's first ones
  i64 source;
  i64 target;
  Block blocks[5];
};

/// As skr::cuda::Split. The extents count groups of elements.
struct Split {
  i64 outer;
  i64 length;
  i64 inner;
  Divisor across;
  Divisor along;
  i64 items;
  Divisor strips;
  Divisor parts;
  /// A part starts `part_step` after the last, and a thread takes every `row_step`th of its rows.
  i64 part_step;
  i64 part_length;
  i64 row_step;
};

/// What one launch of a reduction or a scan reads and writes.
template <class Accumulator, class Result>
struct AccumulatePhase {
  Split split;
  /// If it isn't null, the input: an earlier launch's `partials`, in place of the expression.
  Pointer<const Accumulator> earlier;
  /// For each part of [outer, parts, inner], or null.
  Pointer<Accumulator> partials;
  /// Null if only the partials are wanted.
  Pointer<Result> output;
  f64 divisor;
};

/// Each block of a stencil has a tile, and they cover the box from `low` to `high`. Each has
/// `planes` planes to store.
struct Sweep {
  i64 extent[3];
  i64 low[3];
  i64 high[3];
  Divisor strips;
  Divisor bands;
  i64 planes;
};

template <class T>
struct ShortSortArguments {
  Pointer<const T> values;
  i64 rows;
  i64 length;
  i64 run_bits;       ///< a padded row has 2 to this power
  Pointer<T> sorted;  ///< one of these two is null
  Pointer<i64> indices;
};

template <class T, class Place>
struct RadixArguments {
  static constexpr i64 clearing = -2;
  static constexpr i64 counting = -1;

  i64 sweep;  ///< its byte, or one of those two
  i64 length;
  Divisor parts;  ///< the blocks of a row
  Pointer<const T> from;
  Pointer<T> to;
  Pointer<const Place> places_from;
  Pointer<Place> places_to;
  Pointer<i64> indices;  ///< for the last sweep's places
  /// The next three lie together, and are this long in all.
  i64 words;
  Pointer<Place> tickets;    ///< [sweep]
  Pointer<Place> totals;     ///< [row, sweep, digit]
  Pointer<Place> published;  ///< [tile, digit]
};

template <class T>
struct ProductArguments {
  static constexpr int side = 64;  ///< of a block's tile

  /// The left operand's rows, or the right one's columns.
  struct Side {
    Pointer<const T> data;
    i64 lines;
    i64 batch_stride;
    i64 line_stride;
    i64 step;
  };

  Side left;
  Side right;
  i64 length;
  Pointer<T> output;
  Divisor down;
  Divisor across;
};

/// What is known of the element of one rank.
struct RankSearch {
  u64 prefix;  ///< its key's leading bytes
  i64 rank;    ///< among the elements that have those
};

template <class T>
struct RankArguments {
  enum Task : i64 { starting, counting, narrowing };

  Task task;
  i64 byte;  ///< of the keys
  Pointer<const T> values;
  i64 length;
  Pointer<const i64> ranks;
  Divisor count;
  Divisor parts;  ///< the blocks of a row
  Pointer<T> output;
  Pointer<RankSearch> searches;        ///< [row, rank]
  Pointer<unsigned long long> totals;  ///< [row, rank, digit]
};

template <class T>
struct SearchArguments {
  Pointer<const T> sorted;
  i64 length;
  Pointer<const T> values;
  i64 count;
  i64 counts_equals;
  Pointer<i64> output;
};

/// As skr::PackPlan.
template <class T>
struct PackArguments {
  Pointer<const u8> mask;
  i64 count;
  Pointer<i64> tallies;
  Pointer<T> output;
  Pointer<const T> values;
};

/// As skr::TallyPlan, with what each way of running it needs.
template <class Index, class T, class Key = void, class Sum = void>
struct TallyArguments {
  enum Task : i64 { keying, ordering, summing, finishing };

  Task task;
  Pointer<const Index> indices;
  Divisor count;
  i64 bins;
  i64 outer;
  Divisor inner;
  Pointer<const T> values;
  Pointer<T> totals;
  Pointer<Sum> sums;
  /// The tables in `sums`, or the stretches of the level being summed.
  Divisor pieces;
  Pointer<Key> keys;
  Pointer<const i64> order;
  Pointer<Key> sorted;
  i64 level;  ///< the one being summed, or at the end the highest
  i64 level_starts[16];
};

}  // namespace skr::portable
