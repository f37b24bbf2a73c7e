#include "api/random_programs/host_moves.hpp"

namespace test {
namespace {

constexpr int64_t nowhere = -1;

int64_t count_before(const Shape& shape, size_t axis) {
  return count_of({shape.begin(), shape.begin() + static_cast<int64_t>(axis)});
}

/// Position i along `axis` comes from `sources[i]`, or is `fill` if that is nowhere.
Grid taken(const Grid& grid, size_t axis, const Shape& sources, Number fill = 0) {
  Grid result{grid.dtype, grid.shape, {}};
  result.shape[axis] = std::ssize(sources);
  const int64_t lines = count_before(grid.shape, axis);
  const int64_t inner =
      count_of({grid.shape.begin() + static_cast<int64_t>(axis) + 1, grid.shape.end()});
  for (int64_t line = 0; line < lines; ++line) {
    for (const int64_t source : sources) {
      const int64_t first = (line * grid.shape[axis] + source) * inner;
      for (int64_t i = first; i < first + inner; ++i) {
        result.values.push_back(source == nowhere ? fill : grid.values.at(static_cast<size_t>(i)));
      }
    }
  }
  return result;
}

/// Folds an index back into the axis, one reflection or period at a time.
int64_t folded(int64_t index, int64_t extent, skr_boundary boundary) {
  while (index < 0 || index >= extent) {
    const bool low = index < 0;
    if (boundary == SKR_BOUNDARY_FILL) {
      return nowhere;
    }
    if (boundary == SKR_BOUNDARY_NEAREST || extent == 1) {
      index = low ? 0 : extent - 1;
    } else if (boundary == SKR_BOUNDARY_WRAP) {
      index += low ? extent : -extent;
    } else if (boundary == SKR_BOUNDARY_SYMMETRIC) {
      index = (low ? -1 : 2 * extent - 1) - index;
    } else {
      index = (low ? 0 : 2 * extent - 2) - index;
    }
  }
  return index;
}

}  // namespace

Grid joined(const std::vector<Grid>& parts, size_t axis, skr_dtype dtype) {
  Grid result{dtype, parts[0].shape, {}};
  result.shape[axis] = 0;
  for (const Grid& part : parts) {
    result.shape[axis] += part.shape[axis];
  }
  const auto lines = static_cast<size_t>(count_before(result.shape, axis));
  for (size_t line = 0; line < lines; ++line) {
    for (const Grid& part : parts) {
      const size_t length = part.values.size() / lines;
      for (const Number value : std::span(part.values).subspan(line * length, length)) {
        result.values.push_back(converted(value, part.dtype, dtype));
      }
    }
  }
  return result;
}

Grid rolled(const Grid& grid, int64_t shift, size_t axis) {
  const int64_t extent = grid.shape[axis];
  Shape sources;
  for (int64_t i = 0; i < extent; ++i) {
    sources.push_back(folded(i - shift % extent, extent, SKR_BOUNDARY_WRAP));
  }
  return taken(grid, axis, sources);
}

Grid padded(const Grid& grid, const Shape& before, const Shape& after, skr_boundary boundary,
            const Grid& fill) {
  Grid result = grid;
  for (size_t axis = 0; axis < before.size(); ++axis) {
    Shape sources;
    for (int64_t i = -before[axis]; i < grid.shape[axis] + after[axis]; ++i) {
      sources.push_back(folded(i, grid.shape[axis], boundary));
    }
    result = taken(result, axis, sources, fill.cast(grid.dtype).values.at(0));
  }
  return result;
}

Grid gathered(const Grid& grid, const Grid& indices, int64_t axis) {
  if (axis == SKR_AXIS_FLAT) {
    return gathered({grid.dtype, {std::ssize(grid.values)}, grid.values}, indices, 0);
  }
  const auto along = static_cast<size_t>(axis);
  Shape sources;
  for (const Number index : indices.values) {
    sources.push_back(static_cast<int64_t>(index) + (index < 0 ? grid.shape[along] : 0));
  }
  Grid result = taken(grid, along, sources);
  result.shape.insert(result.shape.erase(result.shape.begin() + axis), indices.shape.begin(),
                      indices.shape.end());
  return result;
}

}  // namespace test
