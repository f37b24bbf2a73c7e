#include "ops/view.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace skr {
namespace {

void add_axis(Layout& view, int64_t extent, int64_t stride) {
  view.shape.push_back(extent);
  view.strides.push_back(stride);
}

int64_t check_index(int64_t index, size_t axis, const Dims& shape) {
  if (index < -shape[axis] || index >= shape[axis]) {
    fail(SKR_ERROR_INDEX, "index {} is out of range for axis {} of shape {}", index, axis,
         to_string(shape));
  }
  return index < 0 ? index + shape[axis] : index;
}

void add_range(Layout& view, const Layout& from, size_t axis, const skr_slice& range) {
  if (range.step == 0 || range.count < 0) {
    fail(SKR_ERROR_ARGUMENT, "a range can't have a count of {} and a step of {}", range.count,
         range.step);
  }
  if (range.count > 0) {
    const int64_t start = check_index(range.start, axis, from.shape);
    const __int128 last = start + __int128{range.step} * (range.count - 1);
    if (last < 0 || last >= from.shape[axis]) {
      fail(SKR_ERROR_INDEX,
           "a range of {} elements from {} with step {} is out of range for axis {} of shape {}",
           range.count, range.start, range.step, axis, to_string(from.shape));
    }
    view.offset += start * from.strides[axis];
  }
  add_axis(view, range.count, from.strides[axis] * (range.count > 1 ? range.step : 1));
}

}  // namespace

Array slice(const Array& array, std::span<const skr_slice> slices) {
  const Layout& from = array.view;
  Layout view{{}, {}, from.offset};
  size_t axis = 0;
  for (const skr_slice& part : slices) {
    if (part.kind == SKR_SLICE_NEW_AXIS) {
      add_axis(view, 1, 0);
      continue;
    }
    if (axis == from.rank()) {
      fail(SKR_ERROR_INDEX, "too many indices for shape {}: there are {}", to_string(from.shape),
           std::ranges::count_if(slices,
                                 [](const skr_slice& s) { return s.kind != SKR_SLICE_NEW_AXIS; }));
    }
    switch (part.kind) {
      case SKR_SLICE_ALL: add_axis(view, from.shape[axis], from.strides[axis]); break;
      case SKR_SLICE_RANGE: add_range(view, from, axis, part); break;
      case SKR_SLICE_INDEX:
        view.offset += check_index(part.start, axis, from.shape) * from.strides[axis];
        break;
      default: fail(SKR_ERROR_ARGUMENT, "{} is not a kind of slice", part.kind);
    }
    ++axis;
  }
  for (; axis < from.rank(); ++axis) {
    add_axis(view, from.shape[axis], from.strides[axis]);
  }
  if (view.rank() > max_rank) {
    check_shape(view.shape, array.type());
  }
  return {array.storage, std::move(view)};
}

Array transpose(const Array& array, const Dims& axes) {
  Dims order;
  for (const int64_t axis : axes) {
    order.push_back(static_cast<int64_t>(check_axis(axis, array.shape())));
  }
  Dims sorted = order;
  std::ranges::sort(sorted);
  if (order.size() != array.view.rank() || std::ranges::adjacent_find(sorted) != sorted.end()) {
    fail(SKR_ERROR_ARGUMENT, "axes {} don't name each axis of shape {} once", to_string(axes),
         to_string(array.shape()));
  }
  return {array.storage,
          {permuted(array.shape(), order), permuted(array.view.strides, order), array.view.offset}};
}

Array transpose_back(const Array& array, const Dims& order) {
  Dims back = order;
  for (size_t axis = 0; axis < order.size(); ++axis) {
    back[static_cast<size_t>(order[axis])] = static_cast<int64_t>(axis);
  }
  return transpose(array, back);
}

Array diagonal(const Array& array, int64_t first, int64_t second, int64_t offset) {
  const Layout& from = array.view;
  const size_t down = check_axis(first, from.shape);
  const size_t across = check_axis(second, from.shape);
  if (down == across) {
    fail(SKR_ERROR_ARGUMENT, "a diagonal needs two different axes, not {} and {}", first, second);
  }
  Layout view{{}, {}, from.offset};
  for (size_t axis = 0; axis < from.rank(); ++axis) {
    if (axis != down && axis != across) {
      add_axis(view, from.shape[axis], from.strides[axis]);
    }
  }
  const int64_t row = -std::clamp<int64_t>(offset, -from.shape[down], 0);
  const int64_t column = std::clamp<int64_t>(offset, 0, from.shape[across]);
  const int64_t length = std::min(from.shape[down] - row, from.shape[across] - column);
  if (length > 0) {
    view.offset += row * from.strides[down] + column * from.strides[across];
  }
  add_axis(view, length, from.strides[down] + from.strides[across]);
  return {array.storage, std::move(view)};
}

Array windows(const Array& array, int64_t length, int64_t step, int64_t axis) {
  const size_t along = check_axis(axis, array.shape());
  if (length < 1 || step < 1) {
    fail(SKR_ERROR_ARGUMENT, "windows can't have a length of {} and a step of {}", length, step);
  }
  if (length > array.shape()[along]) {
    fail(SKR_ERROR_SHAPE, "a window of {} elements doesn't fit along axis {} of shape {}", length,
         axis, to_string(array.shape()));
  }
  Layout view = array.view;
  add_axis(view, length, array.view.strides[along]);
  view.shape[along] = (view.shape[along] - length) / step + 1;
  view.strides[along] *= view.shape[along] > 1 ? step : 1;
  check_shape(view.shape, array.type());
  return {array.storage, std::move(view)};
}

Array broadcast(const Array& array, const Dims& shape) {
  if (broadcast_shapes(array.shape(), shape) != shape) {
    fail(SKR_ERROR_SHAPE, "can't broadcast shape {} to shape {}", to_string(array.shape()),
         to_string(shape));
  }
  return {array.storage, {shape, array.view.strides_in(shape), array.view.offset}};
}

Array reshape(const Array& array, const Dims& shape) {
  if (element_count(shape) != array.view.count()) {
    fail(SKR_ERROR_SHAPE, "can't reshape {} to {}: they have {} and {} elements",
         to_string(array.shape()), to_string(shape), array.view.count(), element_count(shape));
  }
  std::optional<Layout> view = reshaped(array.view, shape);
  if (!view) {
    fail(SKR_ERROR_NOT_SUPPORTED,
         "a view of shape {} with strides {} needs a copy to have shape {}",
         to_string(array.shape()), to_string(array.view.strides), to_string(shape));
  }
  return {array.storage, std::move(*view)};
}

Array narrow(const Array& array, size_t axis, int64_t start, int64_t count) {
  Array part = array;
  part.view.offset += start * part.view.strides[axis];
  part.view.shape[axis] = count;
  return part;
}

Array add_axes(const Array& array, size_t axis, size_t count) {
  Array wider = array;
  for (size_t i = 0; i < count; ++i) {
    wider.view.shape.insert(axis, 1);
    wider.view.strides.insert(axis, 0);
  }
  return wider;
}

Array move_axis(const Array& array, size_t from, size_t to) {
  Dims order(array.view.rank());
  std::iota(order.begin(), order.end(), 0);
  order.erase(from);
  order.insert(to, static_cast<int64_t>(from));
  return transpose(array, order);
}

}  // namespace skr
