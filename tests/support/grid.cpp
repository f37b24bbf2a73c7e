#include "support/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/op_table.hpp"

namespace test {
namespace {

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) {
    strides[axis - 1] = strides[axis] * shape[axis];
  }
  return strides;
}

Grid pick(const Grid& grid, const Shape& shape, const Shape& strides, int64_t first) {
  Grid picked{grid.dtype, shape, Numbers(static_cast<size_t>(count_of(shape)))};
  Shape index(shape.size(), 0);
  for (Number& value : picked.values) {
    const int64_t at = std::inner_product(index.begin(), index.end(), strides.begin(), first);
    value = grid.values.at(static_cast<size_t>(at));
    for (size_t axis = shape.size(); axis-- > 0;) {
      if (++index[axis] < shape[axis]) {
        break;
      }
      index[axis] = 0;
    }
  }
  return picked;
}

/// The order of axes that puts `axes` last.
Shape with_last(size_t rank, Shape axes) {
  std::ranges::sort(axes);
  Shape order = all_axes(rank);
  std::erase_if(order, [&](int64_t axis) { return std::ranges::binary_search(axes, axis); });
  order.insert(order.end(), axes.begin(), axes.end());
  return order;
}

/// Adds or multiplies. Floats keep Number's precision, and integers wrap.
Number accumulate(skr_reduction reduction, skr_dtype dtype, Number total, Number value) {
  const bool sum = reduction == SKR_REDUCE_SUM;
  if (is_float(dtype)) {
    return sum ? total + value : total * value;
  }
  return op_cases()[sum ? SKR_OP_ADD : SKR_OP_MULTIPLY].expected(dtype, total, value, 0);
}

/// By halves, so that the reference's own error stays far below an f64's last place.
Number total_of(skr_reduction reduction, skr_dtype dtype, std::span<const Number> line) {
  if (line.size() > 32) {
    const size_t half = line.size() / 2;
    return accumulate(reduction, dtype, total_of(reduction, dtype, line.first(half)),
                      total_of(reduction, dtype, line.subspan(half)));
  }
  Number total = reduction == SKR_REDUCE_SUM ? 0 : 1;
  for (const Number value : line) {
    total = accumulate(reduction, dtype, total, value);
  }
  return total;
}

Number mean_of(std::span<const Number> line) {
  return total_of(SKR_REDUCE_SUM, SKR_F64, line) / static_cast<Number>(line.size());
}

Number variance_of(std::span<const Number> line, double correction) {
  // Measuring from the first element makes the result exactly 0 where all are equal.
  Numbers squares(line.begin(), line.end());
  for (Number& value : squares) {
    value -= line[0];
  }
  const Number mean = mean_of(squares);
  for (Number& value : squares) {
    value = (value - mean) * (value - mean);
  }
  return total_of(SKR_REDUCE_SUM, SKR_F64, squares) /
         (static_cast<Number>(line.size()) - correction);
}

size_t first_extreme(std::span<const Number> line, bool largest, bool skips_nan) {
  size_t best = 0;
  for (size_t i = 1; i < line.size(); ++i) {
    if (std::isnan(line[i]) != std::isnan(line[best])) {
      best = std::isnan(line[i]) == skips_nan ? best : i;
    } else if (largest ? line[i] > line[best] : line[i] < line[best]) {
      best = i;
    }
  }
  return best;
}

Number reduce_line(skr_reduction reduction, skr_dtype dtype, std::span<const Number> line,
                   double correction) {
  const auto zeros = [&] { return std::ranges::count(line, 0); };
  switch (reduction) {
    case SKR_REDUCE_MEAN: return mean_of(line);
    case SKR_REDUCE_VARIANCE: return variance_of(line, correction);
    case SKR_REDUCE_STDDEV: return std::sqrt(variance_of(line, correction));
    case SKR_REDUCE_MIN: return line[first_extreme(line, false, false)];
    case SKR_REDUCE_MAX: return line[first_extreme(line, true, false)];
    case SKR_REDUCE_FMIN: return line[first_extreme(line, false, true)];
    case SKR_REDUCE_FMAX: return line[first_extreme(line, true, true)];
    case SKR_REDUCE_ARGMIN: return first_extreme(line, false, false);
    case SKR_REDUCE_ARGMAX: return first_extreme(line, true, false);
    case SKR_REDUCE_ARGFMIN: return first_extreme(line, false, true);
    case SKR_REDUCE_ARGFMAX: return first_extreme(line, true, true);
    case SKR_REDUCE_ANY: return zeros() < std::ssize(line) ? 1 : 0;
    case SKR_REDUCE_ALL: return zeros() == 0 ? 1 : 0;
    case SKR_REDUCE_COUNT: return std::ssize(line) - zeros();
    default: return total_of(reduction, dtype, line);
  }
}

skr_dtype reduced_type(skr_reduction reduction, skr_dtype dtype) {
  if (reduction == SKR_REDUCE_ANY || reduction == SKR_REDUCE_ALL) {
    return SKR_BOOL;
  }
  return reduction >= SKR_REDUCE_ARGMIN ? SKR_I64 : dtype;
}

Grid generate(skr_dtype dtype, const Shape& shape, const std::function<Number()>& next) {
  Grid grid{dtype, shape, Numbers(static_cast<size_t>(count_of(shape)))};
  for (Number& value : grid.values) {
    value = converted(next(), SKR_I64, dtype);
  }
  return grid;
}

}  // namespace

Grid Grid::counting(const Shape& shape, skr_dtype dtype) {
  Number next = 0;
  return generate(dtype, shape, [&] { return next++; });
}

Grid Grid::whole(skr_dtype dtype, const Shape& shape, int64_t least, int64_t most) {
  Random random(static_cast<uint64_t>(count_of(shape) + most));
  return generate(dtype, shape, [&] { return between(least, most, random); });
}

Grid Grid::real(skr_dtype dtype, const Shape& shape, double least, double most) {
  Random random(static_cast<uint64_t>(count_of(shape)));
  return generate(dtype, shape, [&] { return least + random() * 0x1p-64L * (most - least); });
}

Grid Grid::varied(skr_dtype dtype, const Shape& shape, uint64_t seed) {
  Random random(seed);
  const Numbers edges = edges_of(dtype);
  return generate(dtype, shape, [&] {
    return random() % 8 == 0 ? edges[random() % edges.size()] : any_value(dtype, random);
  });
}

Grid Grid::read(const Value& array) { return {array.dtype(), array.shape(), numbers_in(array)}; }

Grid Grid::cast(skr_dtype to) const {
  Grid result{to, shape, values};
  for (Number& value : result.values) {
    value = converted(value, dtype, to);
  }
  return result;
}

testing::AssertionResult holds(const Value& array, const Grid& expected, Number tolerance) {
  const Grid found = Grid::read(array);
  const auto label = [](const Grid& grid) {
    return name_of(grid.dtype) + " " + testing::PrintToString(grid.shape);
  };
  if (found.dtype != expected.dtype || found.shape != expected.shape ||
      found.values.size() != expected.values.size()) {
    return testing::AssertionFailure() << "it is " << label(found) << ", not " << label(expected)
                                       << " with " << expected.values.size() << " elements";
  }
  const Number allowed = is_float(found.dtype) ? tolerance : 0;
  for (size_t i = 0; i < found.values.size(); ++i) {
    const Number value = found.values[i];
    const Number wanted = expected.values[i];
    const bool near = allowed > 0 && std::isfinite(wanted) &&
                      std::abs(value - wanted) <= allowed * std::abs(wanted);
    if (!near && !identical(value, wanted)) {
      return testing::AssertionFailure() << "element " << i << " of " << label(found) << " is "
                                         << to_text(value) << ", not " << to_text(wanted);
    }
  }
  return testing::AssertionSuccess();
}

Grid slice(const Grid& grid, const Slices& slices) {
  const Shape steps = strides_of(grid.shape);
  Shape shape;
  Shape strides;
  int64_t first = 0;
  size_t axis = 0;
  for (size_t i = 0; i < slices.size() || axis < steps.size(); ++i) {
    skr_slice part = i < slices.size() ? slices[i] : skr_slice{};
    if (part.kind == SKR_SLICE_NEW_AXIS) {
      shape.push_back(1);
      strides.push_back(0);
      continue;
    }
    if (part.kind == SKR_SLICE_ALL) {
      part = {SKR_SLICE_RANGE, 0, grid.shape[axis], 1};
    }
    if (part.kind == SKR_SLICE_RANGE) {
      shape.push_back(part.count);
      strides.push_back(part.step * steps[axis]);
    }
    first += part.start * steps[axis++];
  }
  return pick(grid, shape, strides, first);
}

Grid transpose(const Grid& grid, const Shape& axes) {
  const Shape steps = strides_of(grid.shape);
  Shape shape;
  Shape strides;
  for (const int64_t axis : axes) {
    shape.push_back(grid.shape.at(static_cast<size_t>(axis)));
    strides.push_back(steps[static_cast<size_t>(axis)]);
  }
  return pick(grid, shape, strides, 0);
}

Grid diagonal(const Grid& grid, size_t first, size_t second, int64_t offset) {
  const Shape steps = strides_of(grid.shape);
  Shape shape;
  Shape strides;
  for (size_t axis = 0; axis < steps.size(); ++axis) {
    if (axis != first && axis != second) {
      shape.push_back(grid.shape[axis]);
      strides.push_back(steps[axis]);
    }
  }
  const int64_t top = std::max<int64_t>(0, -offset);
  int64_t count = 0;
  while (top + count < grid.shape[first] && top + count + offset < grid.shape[second]) {
    ++count;
  }
  shape.push_back(count);
  strides.push_back(steps[first] + steps[second]);
  return pick(grid, shape, strides, top * steps[first] + (top + offset) * steps[second]);
}

Grid windows(const Grid& grid, int64_t length, int64_t step, size_t axis) {
  Shape shape = grid.shape;
  Shape strides = strides_of(shape);
  shape.push_back(length);
  strides.push_back(strides[axis]);
  strides[axis] *= step;
  for (shape[axis] = 0; shape[axis] * step + length <= grid.shape[axis];) {
    ++shape[axis];
  }
  return pick(grid, shape, strides, 0);
}

Grid broadcast(const Grid& grid, const Shape& shape) {
  Shape strides = strides_of(grid.shape);
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    strides[axis] *= grid.shape[axis] == 1 ? 0 : 1;
  }
  strides.insert(strides.begin(), shape.size() - strides.size(), 0);
  return pick(grid, shape, strides, 0);
}

Grid reduce(skr_reduction reduction, const Grid& grid, const Shape& axes, double correction) {
  const Grid lines = transpose(grid, with_last(grid.shape.size(), axes));
  const auto split = lines.shape.end() - std::ssize(axes);
  const auto length = static_cast<size_t>(count_of({split, lines.shape.end()}));
  size_t line = 0;
  return generate(reduced_type(reduction, grid.dtype), {lines.shape.begin(), split}, [&] {
    return reduce_line(reduction, grid.dtype,
                       std::span(lines.values).subspan(line++ * length, length), correction);
  });
}

Grid cumulate(skr_reduction reduction, const Grid& grid, int64_t axis) {
  return map_lines(grid, axis, [&](std::span<Number> line) {
    Number total = line[0];
    for (Number& value : line.subspan(1)) {
      total = accumulate(reduction, grid.dtype, total, value);
      value = converted(total, grid.dtype, grid.dtype);
    }
  });
}

Grid map_lines(const Grid& grid, int64_t axis,
               const std::function<void(std::span<Number>)>& change) {
  const size_t rank = grid.shape.size();
  Grid lines = transpose(grid, with_last(rank, {axis}));
  const auto length = static_cast<size_t>(lines.shape.back());
  for (size_t first = 0; first < lines.values.size(); first += length) {
    change(std::span(lines.values).subspan(first, length));
  }
  Shape back = all_axes(rank - 1);
  back.insert(back.begin() + axis, static_cast<int64_t>(rank) - 1);
  return transpose(lines, back);
}

Shape all_axes(size_t rank) {
  Shape axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace test
