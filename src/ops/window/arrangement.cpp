#include "ops/window/arrangement.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/index_map.hpp"
#include "ops/elementwise.hpp"
#include "ops/view.hpp"

namespace skr {

Dims distinct_axes(const char* name, const Dims& given, const Dims& shape) {
  Dims axes;
  for (const int64_t axis : given) {
    const auto counted = static_cast<int64_t>(check_axis(axis, shape));
    if (std::ranges::count(axes, counted) > 0) {
      fail(SKR_ERROR_ARGUMENT, "{}: axes {} name axis {} twice", name, to_string(given), counted);
    }
    axes.push_back(counted);
  }
  return axes;
}

int64_t count_after(const Dims& shape, size_t axis) {
  return element_count({shape.begin() + axis + 1, shape.end()});
}

std::optional<Array> merged_from(const Array& array, size_t first) {
  Dims shape(array.shape().begin(), array.shape().begin() + first + 1);
  shape.back() *= count_after(array.shape(), first);
  const std::optional<Layout> view = reshaped(array.view, shape);
  return view ? std::optional(Array(array.storage, *view)) : std::nullopt;
}

Array along_last_axes(Backends& backends, const Array& array, const Dims& axes,
                      const std::function<Array(const Array&)>& work) {
  Dims order;
  for (int64_t axis = 0; axis < std::ssize(array.shape()); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      order.push_back(axis);
    }
  }
  for (const int64_t axis : axes) {
    order.push_back(axis);
  }
  const Array result = transpose_back(work(transpose(array, order)), order);
  return result.view.is_dense() ? result : copy_as(backends, result, result.type());
}

Array along_axis(Backends& backends, const Array& array, size_t axis, bool may_go_down,
                 const std::function<Array(const Array& picture, bool goes_down)>& work) {
  // Fewer columns would leave most of a vector or a warp idle.
  constexpr int64_t fewest_columns = 16;
  Dims shape = array.shape();
  if (may_go_down && count_after(shape, axis) >= fewest_columns) {
    if (const std::optional<Array> picture = merged_from(array, axis + 1)) {
      const Array result = work(*picture, true);
      shape[axis] = result.shape()[axis];
      return reshape(result, shape);
    }
  }
  return along_last_axes(backends, array, {static_cast<int64_t>(axis)}, [&](const Array& rows) {
    if (shape.size() > 1) {
      return work(rows, false);
    }
    const Array result = work(add_axes(rows, 0, 1), false);
    return reshape(result, {result.shape()[1]});
  });
}

}  // namespace skr
