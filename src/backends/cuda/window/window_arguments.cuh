// The correlation kernels' arguments, which the host compiles too, with u64 for T.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "plan/portable/boundary.hpp"

namespace skr::portable {

template <class T>
struct Planes {
  Pointer<T> data;
  i64 rows;
  i64 columns;
  i64 batch_stride;
  i64 row_stride;
  i64 column_stride;
};

/// The first output of a tile.
struct Corner {
  i64 item;
  i64 y;
  i64 x;
};

/// As skr::CorrelationPlan, with the output cut into tiles.
template <class T>
struct Correlation {
  Planes<T> image;
  Planes<T> mask;
  Planes<T> output;
  i64 top;
  i64 left;
  Boundary boundary;
  T fill;
  Divisor tiles_across;
  Divisor tiles_down;

#ifdef __CUDACC__
  Corner corner(i32 tile, int rows, int columns) const {
    const i32 band = tiles_across.quotient(tile);
    const i32 item = tiles_down.quotient(band);
    return {item, i64(band - item * i32(tiles_down.value)) * rows,
            i64(tile - band * i32(tiles_across.value)) * columns};
  }

  T* output_at(Corner at) const {
    return output.data + at.item * output.batch_stride + at.y * output.row_stride + at.x;
  }
#endif
};

template <class T>
struct MaskSurvey;
template <class T>
struct Retake;
template <class T>
struct Suspect;
struct Census;
struct ListedColumn;

/// What each of the FFT's kernels starts with.
template <class T>
struct FftArguments {
  Correlation<T> work;
  i64 rows;  ///< of output from each tile
  i64 columns;
};

/// Its image is the mask if the launch makes the spectrum.
template <class T>
struct TransformArguments : FftArguments<T> {
  i64 first_tile;
  i64 makes_spectrum;
  Pointer<Complex<T>> spectrum;
  Pointer<Complex<T>> between;  ///< the launch's tiles, from one kernel to the next
  Pointer<Census> censuses;     ///< one for each warp that reads the image
  Pointer<MaskSurvey<T>> mask;
  Pointer<unsigned long long> counts;  ///< the audit's two, which the spectrum's launch resets
  Pointer<const Retake<T>> retakes;    ///< for each of the launch's tiles, or null
};

template <class T>
struct SignalFftArguments {
  Correlation<T> work;
  Pointer<Complex<T>> spectrum;
  Pointer<T> weights;  ///< dense, and then zeros
  Pointer<MaskSurvey<T>> mask;
};

template <class T>
struct JudgingArguments : FftArguments<T> {
  i64 tile_height;
  i64 tile_width;
  i64 tiles;
  i64 warps_per_tile;
  Pointer<const MaskSurvey<T>> mask;
  Pointer<const Census> censuses;
  i64 censuses_per_tile;
  Pointer<Retake<T>> retakes;  ///< null if there is no second transform
  i64 is_second;
  Pointer<Suspect<T>> queue;
  Pointer<u32> marks;
  Pointer<unsigned long long> queued;
};

template <class T>
struct AuditArguments : FftArguments<T> {
  i64 tile_height;
  i64 tile_width;
  Divisor cells_across;
  Divisor cells;  ///< in a tile
  Pointer<const MaskSurvey<T>> mask;
  Pointer<const Suspect<T>> queue;
  Pointer<const u32> marks;
  Pointer<ListedColumn> list;
  Pointer<unsigned long long> counts;  ///< of the queue and of the list
};

template <class T>
struct ColumnArguments : FftArguments<T> {
  Pointer<const ListedColumn> list;
  Pointer<const unsigned long long> listed;
};

}  // namespace skr::portable
