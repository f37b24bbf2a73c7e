// Each rank filters a window of the global array that has all that its own cells depend on. Where
// the window ends at an edge of the array the filter's boundary rule applies as it would to the
// whole, and at any other end it spoils only outputs that are thrown away.
#include "filter.hpp"

#include <algorithm>

#include "skerry/cpp/join.hpp"

namespace skr::mpi {
namespace {

/// The library takes a few trailing elements for a picture's channels, and may then add in another
/// order. So a window has this many after a filtered axis, wherever the whole array has.
constexpr int64_t more_than_channels = 16;

Box window_of(const Grid& grid, int rank, const Filter& filter) {
  Box box = grid.own(rank);
  if (box.count() == 0) {
    return box;
  }
  const auto first_filtered = static_cast<size_t>(
      std::ranges::find_if(filter.reach, [](int64_t reach) { return reach > 0; }) -
      filter.reach.begin());
  int64_t trailing = 1;
  for (size_t axis = grid.shape.size(); axis-- > first_filtered;) {
    const int64_t extent = grid.shape[axis];
    const int64_t reach = std::min(filter.reach[axis], extent);
    const int64_t least = axis > first_filtered ? (more_than_channels - 1) / trailing + 1 : 1;
    int64_t first = box.start[axis] - reach;
    int64_t end = box.start[axis] + box.shape[axis] + reach;
    if (!filter.wraps || reach == 0) {
      first = std::max<int64_t>(std::min(first, extent - least), 0);
      end = std::min(std::max(end, first + least), extent);
    } else if (end = std::max(end, first + least); end - first >= extent) {
      first = 0;
      end = extent;
    }
    box.start[axis] = first;
    box.shape[axis] = end - first;
    trailing *= box.shape[axis];
  }
  return box;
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

Array filter(Split& split, skr_array block, const std::function<Filter()>& describe) {
  Channel& channel = split.channel();
  const Grid& grid = split.grid();
  Filter filter;
  Box window;
  Array image;
  std::unique_ptr<Transfer> transfer;
  channel.step([&] {
    const Array own = split.own_cells(shared(block));
    filter = describe();
    const auto windows = [&](int rank) { return window_of(grid, rank, filter); };
    const auto owners = [&](int rank) { return grid.own(rank); };
    window = windows(channel.rank());
    transfer = std::make_unique<Transfer>(
        channel, Route::between(channel, grid.shape, owners, windows, true), own, own.dtype(),
        own.device());
    image = padded(own, split.own(), window);
    return text(split.call("a filter", own.dtype()), ": ", filter.words);
  });
  Array result;
  complete(channel, *transfer, image, [&] {
    const Array filtered = filter.apply(image);
    if (filtered.shape() != window.shape) {
      fail(SKR_ERROR_SHAPE, "the filter was given shape ", grid.text_of(window.shape),
           ", but gave shape ", grid.text_of(filtered.shape()));
    }
    image = Array();
    result = padded(view_of(filtered, split.own().within(window)), split.own(), split.block());
  });
  split.exchange(result.handle());
  return result;
}

}  // namespace skr::mpi
