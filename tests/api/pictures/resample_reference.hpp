// Resampling by plain loops in long double. A spline's coefficients come from solving its
// equations, and a boundary from stepping back one reflection at a time.
#pragma once

#include <cmath>

#include "support/grid.hpp"

namespace test::resampling {

using Point = std::vector<Number>;

struct Rule {
  skr_interpolation interpolation = SKR_INTERPOLATION_CUBIC;
  skr_boundary boundary = SKR_BOUNDARY_FILL;
  double fill = 0;
};

/// `at` is an index or a coordinate. Under a fill it is left outside.
inline Number stepped_back(Number at, int64_t extent, skr_boundary boundary) {
  const auto last = static_cast<Number>(extent - 1);
  if (boundary == SKR_BOUNDARY_NEAREST || (extent == 1 && boundary != SKR_BOUNDARY_FILL)) {
    return std::clamp<Number>(at, 0, last);
  }
  const Number edge = boundary == SKR_BOUNDARY_MIRROR ? 0 : 0.5L;
  while (boundary != SKR_BOUNDARY_FILL && (at < -edge || at > last + edge)) {
    const Number pivot = at < 0 ? -edge : last + edge;
    at = boundary == SKR_BOUNDARY_WRAP ? at + (at < 0 ? extent : -extent) : 2 * pivot - at;
  }
  return at;
}

inline Number element(std::span<const Number> line, int64_t at, const Rule& rule) {
  const auto inside = static_cast<int64_t>(stepped_back(at, std::ssize(line), rule.boundary));
  return inside >= 0 && inside < std::ssize(line) ? line[inside] : rule.fill;
}

inline Number kernel(skr_interpolation interpolation, Number distance) {
  const auto ramp = [&](Number reach) { return std::max<Number>(reach - std::abs(distance), 0); };
  const auto cube = [](Number x) { return x * x * x; };
  return interpolation == SKR_INTERPOLATION_LINEAR ? ramp(1)
                                                   : (cube(ramp(2)) - 4 * cube(ramp(1))) / 6;
}

/// The c for which (c[i - 1] + 4 c[i] + c[i + 1]) / 6 is line[i], by relaxation.
inline Numbers coefficients(const Numbers& line, skr_boundary boundary) {
  Numbers c = line;
  const Rule rule{.boundary = boundary};
  for (int sweep = 0; sweep < 56; ++sweep) {
    for (int64_t i = 0; i < std::ssize(line); ++i) {
      c[i] = (6 * line[i] - element(c, i - 1, rule) - element(c, i + 1, rule)) / 4;
    }
  }
  return c;
}

inline Numbers with_margins(const Numbers& line, const Rule& rule) {
  Numbers wider;
  for (int64_t i = -12; i < std::ssize(line) + 12; ++i) {
    wider.push_back(element(line, i, rule));
  }
  return wider;
}

/// Replaces each line along `axis`, perhaps with one of another length.
inline Grid along(const Grid& grid, int64_t axis, const std::function<Numbers(Numbers)>& change) {
  const int64_t extent = grid.shape[axis];
  const int64_t inner = count_of({grid.shape.begin() + axis + 1, grid.shape.end()});
  Grid result = grid;
  for (int64_t start = 0; start < count_of(grid.shape) / extent; ++start) {
    Numbers line;
    for (int64_t i = 0; i < extent; ++i) {
      line.push_back(grid.values[(start / inner * extent + i) * inner + start % inner]);
    }
    line = change(line);
    result.shape[axis] = std::ssize(line);
    result.values.resize(count_of(result.shape));
    for (int64_t i = 0; i < std::ssize(line); ++i) {
      result.values[(start / inner * std::ssize(line) + i) * inner + start % inner] = line[i];
    }
  }
  return result;
}

inline Numbers resized(Numbers line, int64_t extent, const Rule& rule, bool antialias) {
  const double scale = static_cast<double>(line.size()) / static_cast<double>(extent);
  const bool is_cubic = rule.interpolation == SKR_INTERPOLATION_CUBIC;
  const Number width = antialias && scale > 1 ? scale : 1;
  const bool repeats = rule.boundary != SKR_BOUNDARY_FILL && rule.boundary != SKR_BOUNDARY_NEAREST;
  const skr_boundary of_spline = repeats ? rule.boundary : SKR_BOUNDARY_SYMMETRIC;
  if (scale == 1) {
    return line;
  }
  const int64_t margin = is_cubic && width == 1 && !repeats ? 12 : 0;
  if (is_cubic && width == 1) {
    line = coefficients(margin > 0 ? with_margins(line, rule) : line, of_spline);
  }
  Numbers result;
  for (int64_t i = 0; i < extent; ++i) {
    const double centre = (static_cast<double>(i) + 0.5) * scale - 0.5;
    if (rule.interpolation == SKR_INTERPOLATION_NEAREST) {
      result.push_back(element(line, static_cast<int64_t>(std::floor(centre + 0.5)), rule));
      continue;
    }
    Number sum = 0;
    Number total = 0;
    for (auto at = static_cast<int64_t>(centre - 2 * width) - 1; at < centre + 2 * width; ++at) {
      const Number weight = kernel(rule.interpolation, (at - Number{centre}) / width);
      sum += weight * element(line, at + margin, rule);
      total += weight;
    }
    result.push_back(sum / total);
  }
  return is_cubic && width > 1 ? coefficients(result, of_spline) : result;
}

/// An image that can be read anywhere along `axes`.
class Surface {
 public:
  Surface(Grid image, Shape axes, const Rule& rule)
      : grid_(std::move(image)), axes_(std::move(axes)), rule_(rule) {
    const bool is_cubic = rule.interpolation == SKR_INTERPOLATION_CUBIC;
    margin_ = is_cubic && rule.boundary == SKR_BOUNDARY_NEAREST ? 12 : 0;
    of_taps_ = rule.boundary == SKR_BOUNDARY_FILL ? SKR_BOUNDARY_MIRROR : rule.boundary;
    for (const int64_t axis : is_cubic ? axes_ : Shape()) {
      grid_ = along(grid_, axis, [&](const Numbers& line) {
        return coefficients(margin_ > 0 ? with_margins(line, rule) : line, of_taps_);
      });
    }
  }

  /// `point` has a number for every axis of the image, and whole ones for those not resampled.
  Number at(Point point) const {
    for (const int64_t axis : axes_) {
      Number& x = point[axis];
      x = stepped_back(x + margin_, grid_.shape[axis], rule_.boundary);
      if (rule_.boundary == SKR_BOUNDARY_FILL && (x < 0 || x > grid_.shape[axis] - 1)) {
        return rule_.fill;
      }
    }
    return sum(point, 0, 0);
  }

 private:
  Number sum(const Point& point, size_t axis, int64_t place) const {
    if (axis == point.size()) {
      return grid_.values[place];
    }
    const auto from = [&](Number at) {
      const auto index = static_cast<int64_t>(stepped_back(at, grid_.shape[axis], of_taps_));
      return sum(point, axis + 1, place * grid_.shape[axis] + index);
    };
    if (rule_.interpolation == SKR_INTERPOLATION_NEAREST || !std::ranges::count(axes_, axis)) {
      return from(std::floor(point[axis] + 0.5L));
    }
    Number total = 0;
    for (int tap = -1; tap <= 2; ++tap) {
      const Number at = std::floor(point[axis]) + tap;
      const Number weight = kernel(rule_.interpolation, at - point[axis]);
      total += weight == 0 ? 0 : weight * from(at);
    }
    return total;
  }

  Grid grid_;
  Shape axes_;
  Rule rule_;
  int64_t margin_;
  skr_boundary of_taps_;
};

inline Grid tabulated(const Shape& shape, const std::function<Number(const Point&)>& value) {
  Grid grid{SKR_F64, shape, {}};
  Point index(shape.size());
  for (int64_t i = 0; i < count_of(shape); ++i) {
    int64_t rest = i;
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      index[axis] = rest % shape[axis];
    }
    grid.values.push_back(value(index));
  }
  return grid;
}

}  // namespace test::resampling
