// The arguments of this folder's kernels, which the host compiles too.
#pragma once

#include "backends/cuda/jit/arguments.cuh"

namespace skr::portable {

struct LabelArguments {
  enum Task : i64 { packing, summing, planting, joining, flattening, numbering };
  static constexpr int threads = 256;

  Task task;
  i64 planes;
  Divisor rows;
  i64 columns;
  Divisor words;  ///< in a row
  i64 connectivity;
  i64 fills_holes;
  Pointer<const u8> mask;
  Pointer<u32> bits;
  Pointer<u32> before;
  Pointer<i32> parents;
  /// For each block of words, and one more: its runs or its roots, and then those before it.
  Pointer<u32> runs;
  Pointer<u32> roots;
  Pointer<u32> summed;  ///< whichever of those two is to be summed
  i64 blocks;
  Pointer<void> output;
  Pointer<i64> count;
};

/// For each column along the first axis, in bands of 32 planes.
struct ZeroBands {
  i64 planes;
  Divisor plane;
  Pointer<u32> bits;
  /// The plane of the nearest zero before the band and after it, or -1.
  Pointer<i32> earlier;
  Pointer<i32> later;
};

struct BandArguments {
  ZeroBands bands;
  Pointer<const u8> mask;  ///< null once the bits are there
};

/// For lines along the middle axis of [outer, length, inner].
struct EnvelopeArguments {
  static constexpr int threads = 512;

  ZeroBands bands;
  f64 band_weight;
  Divisor length;
  Divisor inner;
  i64 lines;
  Divisor tile_lines;
  f64 weight;
  f64 unit;
  Pointer<const void> given;  ///< squares, or null to take them from the bands
  Pointer<void> output;
  i64 distance_bytes;  ///< 0 if the output is to have squares
  Pointer<u8> room;    ///< for lines that don't fit on chip
  i64 room_bytes;      ///< for each block
};

struct MeasureArguments {
  enum Task : i64 { clearing, gathering, finishing };
  static constexpr int threads = 256;
  static constexpr int tile = 64 * threads;

  Task task;
  i64 elements;
  Divisor rows;
  Divisor columns;
  i64 rank;
  i64 count;
  Pointer<const u32> labels;
  Pointer<const void> values;
  Pointer<unsigned long long> table;
  Pointer<void> output;
};

}  // namespace skr::portable
