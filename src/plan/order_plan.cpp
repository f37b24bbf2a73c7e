#include "plan/order_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/arithmetic.hpp"

namespace skr {

std::vector<OrderPlan::Point> OrderPlan::points() const {
  std::vector<Point> found;
  size_t number = 0;
  for (int32_t z = 0; z < size(0); ++z) {
    for (int32_t y = 0; y < size(1); ++y) {
      for (int32_t x = 0; x < size(2); ++x) {
        if (footprint.empty() || footprint[number++] != 0) {
          found.push_back({z, y, x});
        }
      }
    }
  }
  return found;
}

std::string summary(const OrderPlan& plan) {
  return fmt::format("rank filter of {} {} elements, over windows of {}\n",
                     plan.frame.volumes() * plan.extent(0) * plan.extent(1) * plan.extent(2),
                     name_of(plan.type), plan.count);
}

WalkTables::WalkTables(const OrderPlan& plan) : tiles(plan.frame.volumes()) {
  // Smaller tiles sort each element more often, and larger ones make the pivot pass more elements
  // that aren't in the window.
  for (size_t i = 0; i < 3; ++i) {
    const int64_t wanted = plan.size(i) * 3 / 2;
    walk.tiles[i] = divide_up(plan.extent(i), wanted);
    walk.sides[i] = divide_up(plan.extent(i), walk.tiles[i]);
    walk.inputs[i] = walk.sides[i] + plan.size(i) - 1;
    tiles *= walk.tiles[i];
  }
  const std::array<int64_t, 3> pitches{walk.inputs[1] * walk.inputs[2], walk.inputs[2], 1};
  const int64_t elements = walk.elements();
  covers.resize(static_cast<size_t>(elements) + 1);
  for (const auto& [z, y, x] : plan.points()) {
    covers[static_cast<size_t>(z * pitches[0] + y * pitches[1] + x)] = 1;
  }
  // The runs of the window moved by `by` that aren't in the window moved by `but`.
  const auto runs_of = [&](int64_t by, int64_t but) {
    const auto has = [&](int64_t at) { return at >= 0 && covers[static_cast<size_t>(at)] != 0; };
    std::vector<portable::order::Run> found;
    for (int32_t at = 0; at < elements; ++at) {
      if (has(at - by) && !has(at - but)) {
        if (found.empty() || found.back().offset + found.back().length != at) {
          found.push_back({at, 0});
        }
        ++found.back().length;
      }
    }
    return found;
  };
  // A long line repays counting its first window, and of two alike, one that steps by rows reads
  // adjacent elements.
  walk.along = 1;
  for (const int64_t axis : {0, 2}) {
    walk.along = walk.sides[axis] * 2 > walk.sides[walk.along] * 3 ? axis : walk.along;
  }
  const int64_t step = pitches[static_cast<size_t>(walk.along)];
  int64_t* end = walk.ends;
  for (const auto& part : {runs_of(0, elements), runs_of(0, step), runs_of(step, 0)}) {
    runs.insert(runs.end(), part.begin(), part.end());
    *end++ = std::ssize(runs);
  }
  walk.rank = plan.rank;
  walk.first_pivot = elements * plan.rank / plan.count;
  walk.runs = runs.data();
  walk.covers = covers.data();
}

}  // namespace skr
