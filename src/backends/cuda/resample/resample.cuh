// Resampling of an image of T to one of Out, in W.
#pragma once

#include "backends/cuda/resample/resample_arguments.cuh"

namespace skr::portable {

/// Takes the last digit off `number`.
template <class Index>
inline Index take_digit(Index& number, const Divisor& base) {
  const Index rest = base.quotient(number);
  const Index digit = number - rest * Index(base.value);
  number = rest;
  return digit;
}

/// A thread computes one output of several lines, and its weights as it goes. The lines are a group
/// of channels, or if `by_batch` one channel of consecutive images.
template <class T, class W, class Out, int taps, bool by_batch>
struct StretchedAxis {
  using Arguments = ResampleArguments<T, Out>;

  static void run(const Arguments& a) {
    i64 item = i64(blockIdx.x) * resample_threads + threadIdx.x;
    if (item >= a.items) {
      return;
    }
    const i64 channels = a.work.channels;
    const i64 extent = a.work.extents[0];
    const i64 groups = a.groups.value;
    const i64 group = take_digit(item, a.groups);
    const i64 position = take_digit(item, a.along[0]);
    item *= by_batch ? stretched_lines : 1;
    const i64 left = by_batch ? a.work.batch - item : a.groups.quotient(channels - group - 1) + 1;
    const int lines = int(min(left, i64(stretched_lines)));
    const T* image = a.input + item * extent * channels + group;
    const i64 image_step = by_batch ? extent * channels : groups;
    const f64 centre = a.stretch.centre(position);
    const i64 first = a.stretch.first(taps, centre);
    const W step = 1 / W(a.stretch.width);
    W distance = W(f64(first) - centre);
    W sums[stretched_lines] = {};
    W total = 0;
#pragma unroll 2
    for (i64 tap = 0; tap < (taps == 1 ? 1 : a.stretch.count); ++tap, distance += 1) {
      const i64 at = fold(first + tap, extent, a.work.boundary);
      const W weight = kernel_at(taps, distance * step);
      total += weight;
      const T* from = image + at * channels;
#pragma unroll
      for (int k = 0; k < stretched_lines; ++k, from += image_step) {
        const W value = at >= 0 && k < lines ? W(__ldg(from)) : a.work.template fill_as<W>();
        sums[k] = taps == 1 ? value : fma(weight, value, sums[k]);
      }
    }
    const W scale = 1 / total;
    Out* output = a.output + (item * a.work.outputs[0] + position) * channels + group;
    const i64 output_step = by_batch ? a.work.outputs[0] * channels : groups;
#pragma unroll
    for (int k = 0; k < stretched_lines; ++k, output += output_step) {
      if (k < lines) {
        *output = settled<Out>(taps == 1 ? sums[k] : sums[k] * scale);
      }
    }
  }
};

/// Stores every `step`th channel of a point, from the `first`.
template <class W, int taps, int rank, class T, class Out>
inline void sample_channels(const Resampling& work, const f64 (&point)[rank], const T* image,
                            Out* output, i64 first, i64 step) {
  Footing<rank, taps, W> footing;
  const bool reads = footing.locate(work, point);
#pragma unroll 1
  for (i64 channel = first; channel < work.channels; channel += step) {
    output[channel] = settled<Out>(reads ? footing.read(image + channel) : work.fill_as<W>());
  }
}

/// A thread computes one group of channels of one point, straight from the image. Coordinate is
/// void for an affine warp. Index can count the threads, and the elements of one image.
template <class T, class W, class Out, int taps, int rank, class Coordinate, class Index>
struct PointwiseWarp {
  using Arguments = ResampleArguments<T, Out>;

  struct Point {
    f64 at[rank];
  };

  /// Apart, so that the registers go to the usual case.
  static __noinline__ void sample_at_an_edge(const Arguments& a, Point point, const T* image,
                                             Out* output, Index group) {
    sample_channels<W, taps>(a.work, point.at, image, output, group, a.groups.value);
  }

  static void run(const Arguments& a) {
    const i64 thread = i64(blockIdx.x) * resample_threads + threadIdx.x;
    if (thread >= a.items) {
      return;
    }
    Index item = Index(thread);
    const Index group = take_digit(item, a.groups);
    Out* output = a.output + item * a.work.channels;
    Point point;
    if constexpr (same<Coordinate, void>) {
      f64 index[rank];
#pragma unroll
      for (int axis = rank - 1; axis >= 0; --axis) {
        index[axis] = f64(take_digit(item, a.along[axis]));
      }
#pragma unroll
      for (int axis = 0; axis < rank; ++axis) {
        point.at[axis] = a.work.coordinate(axis, index);
      }
    } else {
      const Index at = take_digit(item, a.along[0]);
#pragma unroll
      for (int axis = 0; axis < rank; ++axis) {
        point.at[axis] =
            static_cast<const Coordinate*>(a.coordinates[axis])[at] + a.work.offset[axis];
      }
    }
    const T* image = a.input + item * a.image_size;
    Footing<rank, taps, W, Index> footing;
    if (footing.locate_inside(a.work, point.at)) {
#pragma unroll 1
      for (Index channel = group; channel < Index(a.work.channels);
           channel += Index(a.groups.value)) {
        output[channel] = settled<Out>(footing.read(image + channel));
      }
    } else {
      sample_at_an_edge(a, point, image, output, group);
    }
  }
};

/// An affine warp of two axes. A warp's reads along a slanted line would each be in another cache
/// line, so a block copies its tile's box to shared memory by rows, and each thread then goes down
/// a column of the tile. A rotation copies each element about twice, the second time from L2.
template <class T, class W, class Out, int taps, int channels>
struct TiledWarp {
  using Arguments = ResampleArguments<T, Out>;

  static void copy_box(const Arguments& a, const T* corner, W* staged) {
    constexpr int in_flight = sizeof(T) == 8 ? 8 : 16;
    const i32 pitch = i32(a.pitch.value);
    const i32 count = i32(a.tiles.box[0]) * pitch;
    const i32 last = i32(a.tiles.box[1]) * channels - 1;
    const i64 stride = a.work.extents[1] * channels;
#pragma unroll 1
    for (i32 first = threadIdx.x; first < count; first += in_flight * resample_threads) {
      T values[in_flight];
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        i32 row = min(first + k * resample_threads, count - 1);
        const i32 column = min(take_digit(row, a.pitch), last);
        values[k] = corner[u32(row) * u64(stride) + u32(column)];
      }
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        if (first + k * resample_threads < count) {
          staged[first + k * resample_threads] = W(values[k]);
        }
      }
    }
  }

  static void run(const Arguments& a) {
    __shared__ W staged[resample_box_bytes / sizeof(W)];
    const Resampling& work = a.work;
    const i32 bits = i32(a.tiles.side_bits);
    i64 item = blockIdx.x;
    const i64 left = take_digit(item, a.along[1]) << bits;
    const i64 top = take_digit(item, a.along[0]) << bits;
    const T* image = a.input + item * work.extents[0] * work.extents[1] * channels;
    const SourceBox<taps> box(work, a.tiles, top, left);
    if (!box.is_missed) {
      copy_box(a, image + (box.origin[0] * work.extents[1] + box.origin[1]) * channels, staged);
    }
    __syncthreads();

    const i64 x = left + (threadIdx.x & ((1 << bits) - 1));
    if (x >= work.outputs[1]) {
      return;
    }
    const i32 first_row = threadIdx.x >> bits;
    const i32 rows = i32(min(work.outputs[0] - top, i64(1) << bits));
    const i32 row_step = resample_threads >> bits;
    const i64 output_step = row_step * work.outputs[1] * channels;
    Out* const first_output =
        a.output + ((item * work.outputs[0] + top + first_row) * work.outputs[1] + x) * channels;
    const auto for_each_point = [&](const auto& use) {
      f64 index[2] = {f64(top + first_row), f64(x)};
      Out* output = first_output;
#pragma unroll 1
      for (i32 row = first_row; row < rows; row += row_step) {
        const f64 point[2] = {work.coordinate(0, index), work.coordinate(1, index)};
        use(point, output);
        index[0] += row_step;
        output += output_step;
      }
    };

    bool has_others = box.is_missed;
    if (!box.is_missed) {
      const i32 pitch = i32(a.pitch.value);
      for_each_point([&](const f64(&point)[2], Out* output) {
        if (!box.holds(point[0], point[1])) {
          has_others = true;
          return;
        }
        Footing<2, taps, W, i32> footing;
#pragma unroll
        for (int axis = 0; axis < 2; ++axis) {
          W fraction;
          const i32 first = box.split(axis, point[axis], fraction);
          footing.set(axis, first, axis == 0 ? pitch : channels, fraction);
        }
#pragma unroll
        for (int channel = 0; channel < channels; ++channel) {
          output[channel] = settled<Out>(footing.read(staged + channel));
        }
      });
    }
    if (has_others) {
      for_each_point([&](const f64(&point)[2], Out* output) {
        if (box.is_missed || !box.holds(point[0], point[1])) {
          sample_channels<W, taps>(work, point, image, output, 0, 1);
        }
      });
    }
  }
};

}  // namespace skr::portable
