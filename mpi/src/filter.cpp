// Each rank filters a window of the global array that has all that its own cells depend on. Where
// the window ends at an edge of the array the filter's boundary rule applies as it would to the
// whole, and at any other end it spoils only outputs that are thrown away.
#include "filter.hpp"

#include <algorithm>
#include <numeric>

#include "skerry/cpp/join.hpp"

namespace skr::mpi {
namespace {

// The library's order of additions depends on an image's shape. It takes a few trailing elements
// for a picture's channels, the CPU turns an image that is narrow and tall, and a GPU has a kernel
// for volumes that are large and wide. These sizes are past each of those thresholds.
constexpr int64_t wide = 16;
constexpr int64_t not_narrow = 8;
constexpr int64_t tall = 32;
constexpr int64_t large = 1 << 16;

/// The cells that a rank fetches.
Box window_of(const Grid& grid, int rank, const Filter& filter) {
  Box box = grid.own(rank);
  for (size_t axis = 0; axis < grid.shape.size() && box.count() > 0; ++axis) {
    const int64_t extent = grid.shape[axis];
    const int64_t reach = std::min(filter.reach[axis], extent);
    int64_t first = box.start[axis] - reach;
    int64_t end = box.start[axis] + box.shape[axis] + reach;
    if (!filter.wraps || reach == 0) {
      first = std::max<int64_t>(first, 0);
      end = std::min(end, extent);
    } else if (end - first >= extent || extent < tall) {
      first = 0;
      end = extent;
    }
    box.start[axis] = first;
    box.shape[axis] = end - first;
  }
  return box;
}

/// The window's shape, grown until it is on the same side of each threshold as the whole array.
Shape grown(const Shape& whole, Shape shape, const Shape& reach) {
  size_t first_filtered = whole.size();
  bool is_narrow = false;
  for (size_t axis = whole.size(); axis-- > 0;) {
    first_filtered = reach[axis] > 0 ? axis : first_filtered;
    is_narrow = is_narrow || (reach[axis] > 0 && whole[axis] < not_narrow);
  }
  const auto grow = [&](size_t axis, int64_t cells, int64_t others = 1) {
    shape[axis] = std::clamp((cells + others - 1) / others, shape[axis], whole[axis]);
  };
  int64_t trailing = 1;
  for (size_t axis = whole.size(); axis-- > first_filtered; trailing *= shape[axis]) {
    if (axis > first_filtered) {
      grow(axis, wide, reach[axis] > 0 ? 1 : trailing);
    }
    if (reach[axis] > 0) {
      grow(axis, is_narrow ? tall : not_narrow);
    }
  }
  for (size_t axis = whole.size(); axis-- > 0;) {
    grow(axis, large, count_of(shape) / shape[axis]);
  }
  return shape;
}

/// The window, with enough zeros beyond its false edges that the library adds in the order that it
/// would for the whole array.
Box frame_of(const Grid& grid, const Box& window, const Filter& filter) {
  if (window.count() == 0) {
    return window;
  }
  Box frame{window.start, grown(grid.shape, window.shape, filter.reach)};
  for (size_t axis = 0; axis < grid.shape.size(); ++axis) {
    const int64_t end = std::max(grid.shape[axis], window.start[axis] + window.shape[axis]);
    frame.start[axis] = std::min(frame.start[axis], end - frame.shape[axis]);
    const int64_t period = filter.periods.empty() ? 1 : filter.periods[axis];
    const int64_t lead = (frame.start[axis] % period + period) % period;
    frame.start[axis] -= lead;
    frame.shape[axis] += lead;
  }
  return frame;
}

/// An array for the cells of `outer`, with those of `inner` in it and zeros round them.
Array padded(const Array& array, const Box& inner, const Box& outer) {
  const Shape before = inner.within(outer).start;
  Shape after = outer.shape;
  for (size_t axis = 0; axis < after.size(); ++axis) {
    after[axis] -= before[axis] + inner.shape[axis];
  }
  return skerry::detail::array_of(skr_pad, array.handle(), skerry::detail::count_of(before),
                                  before.data(), after.data(), SKR_BOUNDARY_FILL, skr_array{0});
}

}  // namespace

// A GPU takes the last two sides of a box in one kernel, correlate_separable.cuh, whose outputs
// share partial sums with the others in a tile's column of 32 and in a thread's run along a row.
// The CPU has the same periods, which it doesn't need, so that it runs the same code.
Shape periods_of_box(const Shape& shape, const Shape& sides, Device device) {
  constexpr int64_t longest_side = 65, most_channels = 4, widest_interleaved = 129;
  constexpr int most_shared_memory = 97;  // cudaDevAttrMaxSharedMemoryPerBlockOptin
  size_t row = shape.size() - 1;
  int64_t channels = 1;
  for (; row > 0 && sides[row] == 0; --row) {
    channels *= shape[row];
  }
  if (row == 0 || channels > most_channels || std::min(sides[row - 1], sides[row]) < 1 ||
      std::max(sides[row - 1], sides[row]) > longest_side) {
    return {};
  }
  const int64_t interleaved = (sides[row] - 1) * channels;
  const int64_t halo = interleaved < widest_interleaved ? interleaved : sides[row] - 1;
  const auto run = [&](int64_t threads) { return (threads - halo) / (threads / 32); };
  // With 64 KiB of shared memory, sums of f64 get a narrower tile than those of f32.
  const bool has_two_tiles =
      device != Device::cpu && device_attribute(device, most_shared_memory) <= 64 * 1024;
  Shape periods(shape.size(), 1);
  periods[row - 1] = 32;
  periods[row] = has_two_tiles ? std::lcm(run(256), run(224)) : run(256);
  return periods;
}

Array filter(Split& split, skr_array block, const std::function<Filter(Device)>& describe) {
  Channel& channel = split.channel();
  const Grid& grid = split.grid();
  Filter filter;
  Box window;
  Box frame;
  Array image;
  Array fetched;
  std::unique_ptr<Transfer> transfer;
  channel.step([&] {
    const Array own = split.own_cells(shared(block));
    filter = describe(own.device());
    const auto windows = [&](int rank) { return window_of(grid, rank, filter); };
    const auto owners = [&](int rank) { return grid.own(rank); };
    window = windows(channel.rank());
    transfer = std::make_unique<Transfer>(
        channel, Route::between(channel, grid.shape, owners, windows, true), own, own.dtype(),
        own.device());
    frame = frame_of(grid, window, filter);
    image = padded(own, split.own(), frame);
    fetched = view_of(image, window.within(frame));
    return text(split.call("a filter", own.dtype()), ": ", filter.words);
  });
  Array result;
  complete(channel, *transfer, fetched, [&] {
    const Array filtered = filter.apply(image);
    if (filtered.shape() != frame.shape) {
      fail(SKR_ERROR_SHAPE, "the filter was given shape ", grid.text_of(frame.shape),
           ", but gave shape ", grid.text_of(filtered.shape()));
    }
    image = fetched = Array();
    result = padded(view_of(filtered, split.own().within(frame)), split.own(), split.block());
  });
  split.exchange(result.handle());
  return result;
}

}  // namespace skr::mpi
