// Masks to label and measure, and plain loops that say what should come out.
#pragma once

#include <array>
#include <cstdlib>

#include "support/array_calls.hpp"

namespace test {

using Position = std::array<int64_t, 3>;

struct Mask {
  explicit Mask(const Shape& given) : shape(given), cells(static_cast<size_t>(count_of(given))) {
    std::copy(given.begin(), given.end(), extents.end() - given.size());
  }

  /// Each element is foreground with that chance, in stretches of `grain` along a row.
  static Mask random(const Shape& shape, double chance, uint64_t seed, size_t grain = 1) {
    Mask mask(shape);
    const Doubles draws = noise(count_of(shape), seed, 0, 1);
    for (size_t i = 0; i < draws.size(); ++i) {
      mask.cells[i] = draws[i / grain] < chance ? static_cast<uint8_t>(1U << i % 8) : 0;
    }
    return mask;
  }

  template <class Rule>
  static Mask drawn(const Shape& shape, const Rule& rule) {
    Mask mask(shape);
    for (size_t i = 0; i < mask.cells.size(); ++i) {
      const Position at = mask.position(i);
      mask.cells[i] = rule(at[0], at[1], at[2]) ? 1 : 0;
    }
    return mask;
  }

  Position position(size_t element) const {
    const auto i = static_cast<int64_t>(element);
    return {i / extents[2] / extents[1], i / extents[2] % extents[1], i % extents[2]};
  }

  Value value() const { return Value::of(shape, cells); }

  Shape shape;
  Position extents{1, 1, 1};
  std::vector<uint8_t> cells;
};

/// Floods from each foreground element in turn that has no label yet.
inline std::vector<int32_t> flooded(const Mask& mask, int connectivity) {
  std::vector<Position> steps;
  for (int64_t i = 0; i < 27; ++i) {
    const Position step{i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1};
    if (std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]) <= connectivity &&
        (step[0] == 0 || mask.extents[0] > 1)) {
      steps.push_back(step);
    }
  }
  std::vector<int32_t> labels(mask.cells.size());
  std::vector<size_t> waiting;
  int32_t count = 0;
  const auto reach = [&](size_t element) {
    if (mask.cells[element] != 0 && labels[element] == 0) {
      labels[element] = count;
      waiting.push_back(element);
    }
  };
  for (size_t seed = 0; seed < labels.size(); ++seed) {
    count += mask.cells[seed] != 0 && labels[seed] == 0 ? 1 : 0;
    for (reach(seed); !waiting.empty();) {
      const Position from = mask.position(waiting.back());
      waiting.pop_back();
      for (const Position& step : steps) {
        int64_t element = 0;
        for (size_t axis = 0; axis < 3 && element >= 0; ++axis) {
          const int64_t at = from[axis] + step[axis];
          element = at >= 0 && at < mask.extents[axis] ? element * mask.extents[axis] + at : -1;
        }
        if (element >= 0) {
          reach(static_cast<size_t>(element));
        }
      }
    }
  }
  return labels;
}

}  // namespace test
