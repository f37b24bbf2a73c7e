#include "ops/order/neighbourhood.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/view.hpp"
#include "ops/window/arrangement.hpp"

namespace skr {
namespace {

using portable::order::Axis;

/// A last axis that is shorter, and has no window, is taken for channels.
constexpr int64_t shortest_row = 17;

void check_elements(const Dims& sides) {
  int64_t room = OrderPlan::most_elements;
  for (const int64_t side : sides) {
    room /= side;
  }
  if (room == 0) {
    fail(SKR_ERROR_ARGUMENT, "a window of size {} has more than the {} elements that can be ranked",
         to_string(sides), OrderPlan::most_elements);
  }
}

/// Without those of one element, and with neighbours that have no window joined where they can be.
SmallVector<Axis, 8> joined_axes(const Layout& view, const Dims& sides, const Dims& before) {
  const Dims output_strides = dense_strides(view.shape);
  SmallVector<Axis, 8> axes;
  for (size_t i = 0; i < view.rank(); ++i) {
    Axis axis{view.shape[i], view.strides[i], output_strides[i], sides[i], before[i]};
    if (axis.size == 1 && axis.extent == 1) {
      continue;
    }
    if (axis.size == 1 && !axes.empty() && axes.back().size == 1 &&
        axes.back().stride == axis.extent * axis.stride) {
      axis.extent *= axes.back().extent;
      axes.back() = axis;
    } else {
      axes.push_back(axis);
    }
  }
  return axes;
}

}  // namespace

Neighbourhood::Neighbourhood(const Footprint& footprint, const Dims& shape)
    : sides_(shape.size(), 1), before_(shape.size(), 0) {
  const size_t count = footprint.axes.size();
  if (footprint.sides && footprint.mask) {
    fail(SKR_ERROR_ARGUMENT, "a footprint has sides or a mask, not both");
  }
  const Dims sides =
      footprint.mask ? footprint.mask->shape() : footprint.sides.value_or(Dims(count, 3));
  if (sides.size() != count) {
    fail(SKR_ERROR_SHAPE, "a footprint over axes {} needs rank {}, not shape {}",
         to_string(footprint.axes), count, to_string(sides));
  }
  if (std::ranges::min(sides) < 1) {
    fail(SKR_ERROR_ARGUMENT, "a footprint's size must be at least 1 each way, not {}",
         to_string(sides));
  }
  const Dims axes = distinct_axes("a rank filter", footprint.axes, shape);
  for (size_t i = 0; i < count; ++i) {
    const auto axis = static_cast<size_t>(axes[i]);
    sides_[axis] = sides[i];
    before_[axis] = sides[i] / 2;
  }
  if (footprint.mask) {
    Dims order(count, 0);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int64_t i) { return axes[static_cast<size_t>(i)]; });
    read_mask(*footprint.mask, order);
  } else if (!footprint.sides && count > 1) {
    make_cross();
  }
}

void Neighbourhood::read_mask(const Array& mask, const Dims& order) {
  check_elements(mask.shape());
  mask_.resize(static_cast<size_t>(mask.view.count()));
  download(dense({mask.backend(), false}, transpose(mask, order), DType::Bool).source(),
           mask_.data());
  if (count() == 0) {
    fail(SKR_ERROR_ARGUMENT, "the footprint of shape {} has no element that isn't 0",
         to_string(mask.shape()));
  }
  if (count() == std::ssize(mask_)) {
    mask_.clear();
  }
}

void Neighbourhood::make_cross() {
  mask_.resize(static_cast<size_t>(elements()));
  const size_t middle = mask_.size() / 2;
  for (size_t step = 1; step < mask_.size(); step *= 3) {
    mask_[middle - step] = mask_[middle] = mask_[middle + step] = 1;
  }
}

int64_t Neighbourhood::count() const {
  check_elements(sides_);
  return elements() - std::ranges::count(mask_, 0);
}

Neighbourhood Neighbourhood::mirrored() const {
  Neighbourhood turned = *this;
  std::ranges::reverse(turned.mask_);
  for (size_t axis = 0; axis < sides_.size(); ++axis) {
    turned.before_[axis] = sides_[axis] - 1 - before_[axis];
  }
  return turned;
}

std::vector<Neighbourhood> Neighbourhood::flat_boxes(const Dims& shape) const {
  Neighbourhood point;
  point.sides_ = Dims(shape.size(), 1);
  point.before_ = Dims(shape.size(), 0);
  std::vector boxes{point};
  int64_t bare = 1;     // the elements along the last axes, which have no window
  int64_t longest = 1;  // of the last box's sides
  bool has_room = true;
  for (size_t axis = shape.size(); axis-- > 0;) {
    // Under any boundary, reaching further than this meets nothing new.
    const int64_t before = std::min(before_[axis], shape[axis]);
    const int64_t side = before + 1 + std::min(sides_[axis] - 1 - before_[axis], shape[axis]);
    if (side == 1) {
      bare *= longest == 1 ? shape[axis] : 1;
      continue;
    }
    if (longest > 1 && (!has_room || std::max(side, longest) > OrderPlan::longest_flat_box)) {
      boxes.push_back(point);
    }
    // Only the first box can have two sides, and only if it has the columns.
    has_room = longest == 1 && bare < shortest_row;
    longest = side;
    boxes.back().sides_[axis] = side;
    boxes.back().before_[axis] = before;
  }
  return boxes;
}

bool Neighbourhood::lay_over(const Layout& view, OrderPlan& plan) const {
  const SmallVector<Axis, 8> axes = joined_axes(view, sides_, before_);
  const auto has_window = [](const Axis& axis) { return axis.size > 1; };
  int64_t windows = std::ranges::count_if(axes, has_window);
  portable::order::Frame& frame = plan.frame;
  std::ranges::fill(frame.axes, Axis{});
  std::ranges::fill(frame.batch, Axis{});
  int spatial = 3;
  int batched = 3;
  for (size_t i = axes.size(); i-- > 0;) {
    const Axis& axis = axes[i];
    const bool is_last = i + 1 == axes.size();
    // An axis with no window may give the columns or the rows, if those that have one leave room.
    const bool is_wanted =
        is_last ? axis.extent >= shortest_row || windows == 0 : spatial == 2 && windows == 0;
    if (has_window(axis) || (is_wanted && windows < spatial)) {
      windows -= has_window(axis) ? 1 : 0;
      frame.axes[--spatial] = axis;
    } else if (is_last) {
      frame.batch[3] = axis;
    } else if (batched > 0) {
      frame.batch[--batched] = axis;
    } else {
      return false;
    }
  }
  plan.footprint = mask_;
  return true;
}

}  // namespace skr
