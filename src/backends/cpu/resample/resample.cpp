// Warps. An affine one of two axes goes by tiles, each of which copies the box that it reads into
// the cache, in the working type. Any other point is read from the image, one at a time.
#include <algorithm>
#include <vector>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/map/loops.hpp"
#include "backends/cpu/resample/resample_loops.hpp"
#include "backends/cpu/resample/stretch.hpp"
#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

/// Gives all the channels of `count` points of an image, from the point numbered `first`.
template <class W>
using PointLoop = void (*)(const ResamplePlan& plan, int64_t item, int64_t first, int64_t count,
                           W* out);

template <class W, class T, int taps, int rank>
void sample_points(const ResamplePlan& plan, int64_t item, int64_t first, int64_t count, W* out) {
  const portable::Resampling work = plan.work;
  const T* image = reinterpret_cast<const T*>(plan.input) +
                   item * work.extents[0] * work.extents[1] * work.extents[2] * work.channels;
  double index[rank];
  for (int64_t axis = rank - 1, rest = first; axis >= 0; rest /= work.outputs[axis--]) {
    index[axis] = static_cast<double>(rest % work.outputs[axis]);
  }
  portable::Footing<rank, taps, W> footing{};
  for (int64_t i = first; i < first + count; ++i) {
    double point[rank];
    for (int axis = 0; axis < rank; ++axis) {
      const std::byte* given = plan.coordinates[axis];
      point[axis] = given == nullptr ? work.coordinate(axis, index)
                    : plan.coordinate_type == DType::F32
                        ? reinterpret_cast<const float*>(given)[i] + work.offset[axis]
                        : reinterpret_cast<const double*>(given)[i] + work.offset[axis];
    }
    for (int axis = rank - 1; axis >= 0 && ++index[axis] == static_cast<double>(work.outputs[axis]);
         --axis) {
      index[axis] = 0;
    }
    const bool reads = footing.locate(work, point);
    int64_t channel = 0;
    do {
      *out++ = reads ? footing.read(image + channel) : work.fill_as<W>();
    } while (++channel < work.channels);
  }
}

template <class W, int taps>
PointLoop<W> point_loop_of(const ResamplePlan& plan) {
  return with_real(plan.input_type, [&]<class T>(T) -> PointLoop<W> {
    if constexpr (reads_as_it_is(dtype_of<T>(), dtype_of<W>(), taps)) {
      return plan.rank == 1   ? sample_points<W, T, taps, 1>
             : plan.rank == 2 ? sample_points<W, T, taps, 2>
                              : sample_points<W, T, taps, 3>;
    } else {
      fail_for_lack_of_code();
    }
  });
}

template <class W, int taps>
class Warper {
 public:
  explicit Warper(const ResamplePlan& plan)
      : plan_(plan),
        work_(plan.work),
        loops_(resample_loops(W{}, plan.output_type)),
        sample_(point_loop_of<W, taps>(plan)),
        cast_(find_cast_loop(plan.working, plan.input_type)) {}

  void run() const {
    constexpr int64_t box_bytes = 192 * KiB;
    const auto tiles = tiles_of(plan_, warp_side_bits, box_bytes / sizeof(W));
    tiles ? by_tiles(*tiles) : by_points();
  }

 private:
  using Box = portable::SourceBox<taps>;

  void store(int64_t item, int64_t first, int64_t count, const W* values) const {
    const int64_t place = (item * plan_.points() + first) * work_.channels;
    loops_.settle(plan_.output + place * size_of(plan_.output_type), values,
                  count * work_.channels);
  }

  void by_points() const {
    const int64_t length = divide_up(1024, work_.channels);
    const int64_t runs = divide_up(plan_.points(), length);
    parallel_for(work_.batch * runs, 16 / taps, [&](int64_t begin, int64_t end) {
      std::vector<W> values(length * work_.channels);
      for (int64_t run = begin; run < end; ++run) {
        const int64_t first = run % runs * length;
        const int64_t count = std::min(length, plan_.points() - first);
        sample_(plan_, run / runs, first, count, values.data());
        store(run / runs, first, count, values.data());
      }
    });
  }

  void copy_box(int64_t item, const Box& box, const portable::WarpTiles& tiles, W* staged,
                int64_t pitch) const {
    constexpr int64_t rows_ahead = 4;
    const int64_t pixel = work_.channels * size_of(plan_.input_type);
    const int64_t stride = work_.extents[1] * pixel;
    const std::byte* line =
        plan_.input + (item * work_.extents[0] + box.origin[0]) * stride + box.origin[1] * pixel;
    for (int64_t row = 0; row < tiles.box[0]; ++row) {
      for (int64_t at = 0; row + rows_ahead < tiles.box[0] && at < tiles.box[1] * pixel; at += 64) {
        __builtin_prefetch(line + (row + rows_ahead) * stride + at);
      }
      cast_(staged + row * pitch, line + row * stride, nullptr, nullptr,
            tiles.box[1] * work_.channels);
    }
  }

  /// The points that the box holds are in one run, since each coordinate only rises or only falls.
  void warp_row(int64_t item, int64_t y, int64_t left, int64_t count, const Box& box,
                BoxedRow<W> row, W* values) const {
    for (int axis = 0; axis < 2; ++axis) {
      row.start[axis] = work_.offset[axis] + static_cast<double>(y) * work_.matrix[axis][0];
      row.step[axis] = work_.matrix[axis][1];
    }
    const auto is_held = [&](int64_t i) {
      const auto x = static_cast<double>(left + i);
      return box.holds(row.start[0] + x * row.step[0], row.start[1] + x * row.step[1]);
    };
    int64_t begin = box.is_missed ? count : 0;
    int64_t end = count;
    while (begin < end && !is_held(begin)) {
      ++begin;
    }
    while (begin < end && !is_held(end - 1)) {
      --end;
    }
    const int64_t first = y * work_.outputs[1] + left;
    if (begin > 0) {
      sample_(plan_, item, first, begin, values);
    }
    row.first = static_cast<double>(left + begin);
    row.count = static_cast<int32_t>(end - begin);
    std::get<taps / 2>(loops_.interpolate)(row, box, values + begin * work_.channels);
    if (end < count) {
      sample_(plan_, item, first + end, count - end, values + end * work_.channels);
    }
  }

  void by_tiles(const portable::WarpTiles& tiles) const {
    const int64_t side = int64_t{1} << tiles.side_bits;
    const int64_t down = divide_up(work_.outputs[0], side);
    const int64_t across = divide_up(work_.outputs[1], side);
    // An odd number of cache lines spreads a column over the cache's sets.
    const int64_t pitch = round_up(tiles.box[1] * work_.channels, 16) | 16;
    const auto warp_tiles = [&](int64_t begin, int64_t end) {
      std::vector<W> staged(tiles.box[0] * pitch + channel_lanes);
      std::vector<W> values(side * work_.channels + channel_lanes);
      BoxedRow<W> row{};
      row.box = staged.data();
      row.pitch = static_cast<int32_t>(pitch);
      row.channels = static_cast<int32_t>(work_.channels);
      for (int64_t tile = begin; tile < end; ++tile) {
        const int64_t item = tile / across / down;
        const int64_t top = tile / across % down * side;
        const int64_t left = tile % across * side;
        const int64_t count = std::min(side, work_.outputs[1] - left);
        const Box box(work_, tiles, top, left);
        const bool is_filled = box.is_missed && work_.boundary == portable::Boundary::Fill;
        if (is_filled) {
          std::ranges::fill(values, work_.fill_as<W>());
        } else if (!box.is_missed) {
          copy_box(item, box, tiles, staged.data(), pitch);
        }
        for (int64_t y = top; y < std::min(top + side, work_.outputs[0]); ++y) {
          if (!is_filled) {
            warp_row(item, y, left, count, box, row, values.data());
          }
          store(item, y * work_.outputs[1] + left, count, values.data());
        }
      }
    };
    const int64_t tile_size =
        std::min(side, work_.outputs[0]) * std::min(side, work_.outputs[1]) * work_.channels;
    parallel_for(work_.batch * down * across, divide_up(32768, tile_size), warp_tiles);
  }

  const ResamplePlan& plan_;
  const portable::Resampling& work_;
  const ResampleLoops<W> loops_;
  const PointLoop<W> sample_;
  const Loop cast_;
};

}  // namespace

void CpuBackend::run(const ResamplePlan& plan, Stream& /*stream*/) {
  if (plan.kind == ResamplePlan::Kind::Stretch) {
    return stretch_axis(plan);
  }
  with_float(plan.working, [&]<class W>(W) {
    switch (plan.taps) {
      case 1: return Warper<W, 1>(plan).run();
      case 2: return Warper<W, 2>(plan).run();
      default: return Warper<W, 4>(plan).run();
    }
  });
}

}  // namespace skr::cpu
