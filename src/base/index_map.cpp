#include "base/index_map.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/arithmetic.hpp"

namespace skr {
namespace {

int64_t ceiling_divide(int64_t value, int64_t by) { return -floor_divide(-value, by); }

}  // namespace

Dims index_at(int64_t position, const Dims& shape) {
  Dims index(shape.size(), 0);
  for (size_t axis = shape.size(); axis-- > 0 && position != 0;) {
    const int64_t rest = position < shape[axis] ? 0 : position / shape[axis];
    index[axis] = position - rest * shape[axis];
    position = rest;
  }
  return index;
}

IndexMap::IndexMap(const Dims& extents, Dims first)
    : extents_(extents), first_(std::move(first)), moves_(extents.size() * first_.size(), 0) {}

std::optional<IndexMap> IndexMap::of(const Layout& view, const Dims& shape) {
  IndexMap map(view.shape, index_at(view.offset, shape));
  for (size_t along = 0; along < view.rank(); ++along) {
    if (view.shape[along] > 1 && view.strides[along] != 0) {
      const Dims second = index_at(view.offset + view.strides[along], shape);
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        map.moves_[along * shape.size() + axis] = second[axis] - map.first_[axis];
      }
    }
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    for (size_t along = 0; along < view.rank(); ++along) {
      if (__int128{std::abs(map.move(along, axis))} * (view.shape[along] - 1) >= shape[axis]) {
        return std::nullopt;
      }
    }
    if (const auto [least, most] = map.range(axis); least < 0 || most >= shape[axis]) {
      return std::nullopt;
    }
  }
  return map;
}

std::pair<int64_t, int64_t> IndexMap::range(size_t axis) const {
  int64_t least = first_[axis];
  int64_t most = least;
  for (size_t along = 0; along < extents_.size(); ++along) {
    const int64_t reach = move(along, axis) * (extents_[along] - 1);
    (reach < 0 ? least : most) += reach;
  }
  return {least, most};
}

Layout IndexMap::through(const Dims& strides, int64_t offset) const {
  Layout result{extents_, Dims(extents_.size(), 0), offset};
  for (size_t axis = 0; axis < first_.size(); ++axis) {
    result.offset += first_[axis] * strides[axis];
    for (size_t along = 0; along < extents_.size(); ++along) {
      result.strides[along] += move(along, axis) * strides[axis];
    }
  }
  return result;
}

std::optional<Box> IndexMap::positions_in(const Box& box) const {
  Box none{Dims(extents_.size(), 0), Dims(std::max<size_t>(extents_.size(), 1), 0)};
  Box found = Box::all(extents_);
  for (size_t axis = 0; axis < first_.size(); ++axis) {
    const auto [least, most] = range(axis);
    if (most < box.low[axis] || least >= box.high(axis)) {
      return none;
    }
    if (least >= box.low[axis] && most < box.high(axis)) {
      continue;
    }
    // The index varies along this axis, so at least one of the view's axes moves it.
    size_t mover = 0;
    int movers = 0;
    for (size_t along = 0; along < extents_.size(); ++along) {
      if (move(along, axis) != 0) {
        mover = along;
        ++movers;
      }
    }
    if (movers != 1) {
      return std::nullopt;
    }
    const int64_t step = move(mover, axis);
    const int64_t near = (step > 0 ? box.low[axis] : box.high(axis) - 1) - first_[axis];
    const int64_t far = (step > 0 ? box.high(axis) - 1 : box.low[axis]) - first_[axis];
    const int64_t high = std::min(found.high(mover), floor_divide(far, step) + 1);
    found.low[mover] = std::max(found.low[mover], ceiling_divide(near, step));
    found.extent[mover] = high - found.low[mover];
    if (found.extent[mover] <= 0) {
      return none;
    }
  }
  return found;
}

std::optional<Box> IndexMap::image() const {
  Box box{first_, Dims(first_.size(), 1)};
  for (size_t along = 0; along < extents_.size(); ++along) {
    int64_t distance = 0;
    for (size_t axis = 0; axis < first_.size(); ++axis) {
      if (const int64_t step = move(along, axis); step != 0) {
        distance += std::abs(step) + (box.extent[axis] - 1);
        box.extent[axis] = extents_[along];
        box.low[axis] = range(axis).first;
      }
    }
    if (extents_[along] > 1 && distance != 1) {
      return std::nullopt;
    }
  }
  return box;
}

Layout IndexMap::inverse(const Dims& strides, int64_t offset) const {
  Layout result{Dims(first_.size(), 1), Dims(first_.size(), 0), offset};
  for (size_t along = 0; along < extents_.size(); ++along) {
    for (size_t axis = 0; axis < first_.size(); ++axis) {
      if (const int64_t step = move(along, axis); step != 0) {
        result.shape[axis] = extents_[along];
        result.strides[axis] = step * strides[along];
        result.offset += step < 0 ? strides[along] * (extents_[along] - 1) : 0;
      }
    }
  }
  return result;
}

std::optional<Layout> compose(const Layout& outer, const Layout& inner) {
  const Layout runs = merge_axes(inner);
  const std::optional<IndexMap> map = IndexMap::of(outer, runs.shape);
  return map ? std::optional(map->through(runs.strides, runs.offset)) : std::nullopt;
}

std::optional<Dims> finer_shape(const Layout& outer, const Dims& inner_shape) {
  for (const int64_t period : dense_strides(inner_shape)) {
    for (size_t axis = 0; axis < outer.rank() && outer.rank() < max_rank; ++axis) {
      const int64_t step = std::abs(outer.strides[axis]);
      const int64_t run = step == 0 || period % step != 0 ? 1 : period / step;
      if (run > 1 && run < outer.shape[axis] && outer.shape[axis] % run == 0) {
        Dims shape = outer.shape;
        shape[axis] = run;
        shape.insert(axis, outer.shape[axis] / run);
        return shape;
      }
    }
  }
  return std::nullopt;
}

Layout merge_axes(const Layout& view) {
  Layout runs{{}, {}, view.offset};
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] == 1) {
      continue;
    }
    if (runs.rank() > 0 && runs.strides.back() == view.strides[axis] * view.shape[axis]) {
      runs.shape.back() *= view.shape[axis];
      runs.strides.back() = view.strides[axis];
    } else {
      runs.shape.push_back(view.shape[axis]);
      runs.strides.push_back(view.strides[axis]);
    }
  }
  return runs.rank() > 0 ? runs : Layout{{1}, {0}, view.offset};
}

std::optional<Layout> reshaped(const Layout& view, const Dims& shape) {
  if (view.is_dense()) {
    return Layout{shape, dense_strides(shape), view.offset};
  }
  const Layout runs = merge_axes(view);
  Dims strides(shape.size());
  size_t run = runs.rank() - 1;
  int64_t taken = 1;  // of that run, by the axes after this one
  for (size_t axis = shape.size(); axis-- > 0; taken *= shape[axis]) {
    if (taken == runs.shape[run] && run > 0) {
      --run;
      taken = 1;
    }
    if (runs.shape[run] % (taken * shape[axis]) != 0) {
      return std::nullopt;
    }
    strides[axis] = runs.strides[run] * taken;
  }
  return Layout{shape, strides, view.offset};
}

Layout part_of(const Layout& view, const Box& box) {
  Layout part{box.extent, view.strides, view.offset};
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    part.offset += box.low[axis] * view.strides[axis];
  }
  return part;
}

Layout distinct_part(Layout view) {
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    view.shape[axis] = view.strides[axis] == 0 ? 1 : view.shape[axis];
  }
  return view;
}

}  // namespace skr
