#include "ops/join.hpp"

#include <algorithm>
#include <optional>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/lists.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/formula.hpp"
#include "ops/view.hpp"
#include "schedule/growth.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

/// A pass tests each position against every part, so more than this are copied a few at a time.
constexpr size_t most_lazy_parts = 9;

/// A tree of pending nodes over parts that aren't empty.
NodePtr join(Backend& backend, std::vector<Source> parts, size_t axis, DType type) {
  if (parts.size() == 1) {
    NodePtr copy = make_copy(backend, type, parts[0]);
    limit_growth(copy);
    return copy;
  }
  const Recipe recipe{
      .primitive = Recipe::Primitive::Join, .working = type, .place = static_cast<int64_t>(axis)};
  for (size_t next = 0; parts.size() > 1; next = next + 2 < parts.size() ? next + 1 : 0) {
    const size_t count = std::min(parts.size() - next, Node::most_inputs);
    const std::span group = std::span(parts).subspan(next, count);
    Dims shape = group[0].view.shape;
    for (const Source& part : group.subspan(1)) {
      shape[axis] += part.view.shape[axis];
    }
    const NodePtr node = make_pending(backend, recipe, shape, group);
    limit_growth(node);
    group[0] = whole(node);
    const auto first = parts.begin() + static_cast<ptrdiff_t>(next);
    parts.erase(first + 1, first + static_cast<ptrdiff_t>(count));
  }
  return parts[0].node;
}

/// Many parts that are the same view of one array but for their offsets, such as its rows in any
/// order or one array repeated, as one lazy pass. Nothing if they aren't, or it wouldn't pay.
std::optional<Array> join_alike(Backends& backends, const Place& place,
                                std::span<const Array> parts, size_t axis, DType type) {
  const Array& first = parts[0];
  const int64_t step = parts[1].view.offset - first.view.offset;
  bool is_even = true;
  std::vector<int64_t> offsets;
  for (const Array& part : parts) {
    if (part.storage != first.storage || part.shape() != first.shape() ||
        part.view.strides != first.view.strides) {
      return std::nullopt;
    }
    is_even = is_even && (offsets.empty() || part.view.offset == offsets.back() + step);
    offsets.push_back(part.view.offset);
  }
  Array stack = add_axes(first, axis, 1);
  stack.view.shape[axis] = std::ssize(parts);
  stack.view.strides[axis] = is_even ? step : 0;
  if (is_even) {
    return copy_to(place, stack, type);
  }
  // The CPU copies a long part faster than it gathers it.
  constexpr int64_t longest_gathered_on_host = 512;
  if (&first.backend() != &place.backend ||
      (place.backend.device().is_host() && first.view.count() > longest_gathered_on_host)) {
    return std::nullopt;
  }
  stack.view.offset = 0;
  const Array starts = upload(place, DType::I64, {std::ssize(parts)}, offsets.data());
  const Array wanted = Formula<int64_t>(backends)(Op::add, positions(place, stack.view),
                                                  add_axes(starts, 1, first.view.rank() - axis));
  std::array inputs{wanted.source(), whole(first.storage->node())};
  const Recipe recipe{.primitive = Recipe::Primitive::Gather, .working = first.type()};
  const NodePtr picked = make_pending(place.backend, recipe, stack.shape(), inputs);
  limit_growth(picked);
  return copy_to(place, Array::of(picked, place.by_hand), type);
}

/// For parts that aren't empty.
Array join_at_once(const Place& place, const Dims& shape, std::span<const Source> parts,
                   size_t axis, DType type) {
  const Array result = [&] {
    Pass pass(place.backend);
    return Array::of(make_output(pass, type, shape), place.by_hand);
  }();
  // A launch costs more than the tests.
  const size_t together = place.backend.device().is_host() ? 1 : most_lazy_parts;
  for (int64_t start = 0; !parts.empty();) {
    check_interrupt();
    const std::span some = parts.first(std::min(parts.size(), together));
    const Source group = some.size() == 1
                             ? some[0]
                             : whole(join(place.backend, {some.begin(), some.end()}, axis, type));
    write(narrow(result, axis, start, group.view.shape[axis]), group);
    start += group.view.shape[axis];
    parts = parts.subspan(some.size());
  }
  return result;
}

Array reversed(const Array& array, size_t axis) {
  Array result = array;
  result.view.offset += (array.shape()[axis] - 1) * array.view.strides[axis];
  result.view.strides[axis] *= -1;
  return result;
}

Array stretched(const Array& array, size_t axis, int64_t extent) {
  Dims shape = array.shape();
  shape[axis] = extent;
  return broadcast(array, shape);
}

/// The `count` elements that a boundary other than the fill puts after the end of an axis.
Array beyond_end(Backends& backends, const Array& array, size_t axis, int64_t count,
                 Boundary boundary) {
  const int64_t extent = array.shape()[axis];
  if (boundary == Boundary::Nearest || extent == 1) {
    return stretched(narrow(array, axis, extent - 1, 1), axis, count);
  }
  const int64_t skipped = boundary == Boundary::Mirror ? 1 : 0;
  const int64_t length = extent - skipped;
  const bool wraps = boundary == Boundary::Wrap;
  Array period = wraps ? array : narrow(reversed(array, axis), axis, skipped, length);
  if (count > length && !wraps) {
    period = concatenate(backends, array_of(period, narrow(array, axis, skipped, length)),
                         static_cast<int64_t>(axis), array.type());
  }
  if (Dims shape = period.shape(); count > shape[axis]) {
    const int64_t repeats = divide_up(count, shape[axis]);
    shape[axis] *= repeats;
    const Array copies = stretched(add_axes(period, axis, 1), axis, repeats);
    period = reshape(copy_as(backends, copies, array.type()), shape);
  }
  return narrow(period, axis, 0, count);
}

void check_padding(const Array& array, const Dims& before, const Dims& after, Boundary boundary) {
  Dims shape = array.shape();
  if (before.size() != shape.size()) {
    fail(SKR_ERROR_SHAPE, "shape {} can't be padded along {} axes", to_string(shape),
         before.size());
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    constexpr int64_t widest = int64_t{1} << 56;
    if (std::min(before[axis], after[axis]) < 0 || std::max(before[axis], after[axis]) > widest) {
      fail(SKR_ERROR_ARGUMENT, "can't pad axis {} by {} and {}: each must be from 0 to 2^56", axis,
           before[axis], after[axis]);
    }
    if (shape[axis] == 0 && before[axis] + after[axis] > 0 && boundary != Boundary::Fill) {
      fail(SKR_ERROR_SHAPE, "axis {} of shape {} is empty, so only a fill can pad it", axis,
           to_string(array.shape()));
    }
    shape[axis] += before[axis] + after[axis];
  }
  check_shape(shape, array.type());
}

}  // namespace

Array concatenate(Backends& backends, std::span<const Array> arrays, int64_t axis, DType type) {
  Dims shape = arrays[0].shape();
  const size_t along = check_axis(axis, shape);
  shape[along] = 0;
  for (const Array& part : arrays) {
    Dims rest = part.shape();
    if (rest.size() == shape.size()) {
      rest[along] = shape[along];
    }
    if (rest != shape) {
      fail(SKR_ERROR_SHAPE, "can't concatenate shapes {} and {} along axis {}",
           to_string(arrays[0].shape()), to_string(part.shape()), axis);
    }
    shape[along] += part.shape()[along];
    check_shape(shape, type);
  }
  const Place place = place_op(backends, arrays, element_count(shape));
  std::vector<Source> parts;
  for (const Array& part : arrays) {
    if (part.view.count() > 0) {
      parts.push_back(part.source());
    }
  }
  if (!parts.empty() && parts.size() <= most_lazy_parts) {
    return Array::of(join(place.backend, std::move(parts), along, type), place.by_hand);
  }
  if (!parts.empty() && shape.size() < max_rank) {
    if (const std::optional<Array> stack = join_alike(backends, place, arrays, along, type)) {
      return reshape(*stack, shape);
    }
  }
  const auto is_on_host = [](const Array& part) { return part.backend().device().is_host(); };
  if (!place.backend.device().is_host() && std::ranges::all_of(arrays, is_on_host)) {
    // One upload, rather than an upload and a launch for each part.
    return copy_to(place, join_at_once({backends.host(), false}, shape, parts, along, type), type);
  }
  return join_at_once(place, shape, parts, along, type);
}

Array roll(Backends& backends, const Array& array, int64_t shift, int64_t axis) {
  const size_t along = check_axis(axis, array.shape());
  const int64_t extent = array.shape()[along];
  const int64_t moved = extent == 0 ? 0 : (shift % extent + extent) % extent;
  const Array tail = narrow(array, along, extent - moved, moved);
  const Array head = narrow(array, along, 0, extent - moved);
  return concatenate(backends, array_of(tail, head), axis, array.type());
}

Array pad(Backends& backends, const Array& array, const Dims& before, const Dims& after,
          Boundary boundary, const Array& fill) {
  check_padding(array, before, after, boundary);
  if (fill.view.count() != 1) {
    fail(SKR_ERROR_SHAPE, "the fill must have one element, not shape {}", to_string(fill.shape()));
  }
  const Array value = reshape(fill, Dims(array.view.rank(), 1));
  Array result = array;
  for (size_t axis = 0; axis < before.size(); ++axis) {
    const auto margin = [&](const Array& from, int64_t count) {
      Dims shape = from.shape();
      shape[axis] = count;
      if (count == 0) {
        return narrow(from, axis, 0, 0);
      }
      return boundary == Boundary::Fill ? broadcast(value, shape)
                                        : beyond_end(backends, from, axis, count, boundary);
    };
    if (before[axis] + after[axis] > 0) {
      const Array first = reversed(margin(reversed(result, axis), before[axis]), axis);
      const Array last = margin(result, after[axis]);
      result = concatenate(backends, array_of(first, result, last), static_cast<int64_t>(axis),
                           array.type());
    }
  }
  return result.storage == array.storage ? copy_as(backends, array, array.type()) : result;
}

}  // namespace skr
