#include "grid.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "error.hpp"

namespace skr::mpi {
namespace {

bool halo_fits(const Grid& grid, size_t axis, int64_t parts) {
  const bool has_halo = parts > 1 || grid.periodic[axis] != 0;
  return !has_halo || grid.halos[axis] <= grid.shape[axis] / parts;
}

/// The logarithm of the longest block's extent. A cut counts as a halo of at least one cell, since
/// filters fetch one.
double cost_of(const Grid& grid, size_t axis, int64_t parts) {
  constexpr double refused = 1e4;
  const int64_t cuts = std::min<int64_t>(parts - 1, 2);
  const int64_t halo = grid.periodic[axis] != 0 && grid.halos[axis] > 0
                           ? 2 * grid.halos[axis]
                           : cuts * std::max<int64_t>(grid.halos[axis], 1);
  const int64_t longest = std::max<int64_t>((grid.shape[axis] + parts - 1) / parts, 1);
  return std::log(static_cast<double>(longest + halo)) +
         (halo_fits(grid, axis, parts) ? 0 : refused);
}

/// Of equal choices it takes the one that cuts the earliest axes, whose halos have the fewest gaps.
std::optional<Shape> choose_parts(const Grid& grid, int64_t ranks) {
  struct Choice {
    double cost = 0;
    Shape parts;
  };
  // For each number of ranks, the best way to share them among the later axes.
  std::map<int64_t, Choice> best{{1, {}}};
  for (size_t axis = grid.shape.size(); axis-- > 0;) {
    std::map<int64_t, Choice> wider;
    for (const auto& [used, rest] : best) {
      for (int64_t parts = 1; parts <= ranks / used; ++parts) {
        if (ranks % (used * parts) != 0 || (grid.parts[axis] != 0 && grid.parts[axis] != parts)) {
          continue;
        }
        Choice choice{rest.cost + cost_of(grid, axis, parts), rest.parts};
        choice.parts.insert(choice.parts.begin(), parts);
        const auto [place, is_new] = wider.try_emplace(used * parts, choice);
        if (!is_new && choice.cost < place->second.cost - 1e-9) {
          place->second = choice;
        }
      }
    }
    best = std::move(wider);
  }
  return best.contains(ranks) ? std::optional(best[ranks].parts) : std::nullopt;
}

void check_sizes(const Grid& grid) {
  // Leaves room for halos, and for the bytes of the widest type.
  constexpr int64_t most_cells = int64_t{1} << 56;
  int64_t cells = 1;
  for (size_t axis = 0; axis < grid.shape.size(); ++axis) {
    const int64_t extent = std::max<int64_t>(grid.shape[axis], 1);
    if (grid.shape[axis] < 0 || extent > most_cells / cells) {
      fail(SKR_ERROR_SHAPE, "shape ", grid.text_of(grid.shape),
           grid.shape[axis] < 0 ? " has a negative extent" : " is too large");
    }
    cells *= extent;
    if (grid.halos[axis] < 0 || grid.halos[axis] > most_cells) {
      fail(SKR_ERROR_ARGUMENT, grid.name_of(axis), " can't have a halo of ", grid.halos[axis]);
    }
  }
}

}  // namespace

void Grid::settle(int ranks) {
  check_sizes(*this);
  const std::optional<Shape> chosen = choose_parts(*this, ranks);
  if (!chosen) {
    fail(SKR_ERROR_ARGUMENT, "parts ", text_of(parts), " can't make one block for each of ", ranks,
         " ranks");
  }
  parts = *chosen;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!halo_fits(*this, axis, parts[axis])) {
      fail(SKR_ERROR_SHAPE, "a halo of ", halos[axis], " is wider than a block: ", name_of(axis),
           " has ", shape[axis], " cells in ", parts[axis], " parts, and the narrowest has ",
           shape[axis] / parts[axis]);
    }
  }
}

Box Grid::own(int rank) const {
  Box box = Box::whole(shape);
  int64_t rest = rank;
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t part = rest % parts[axis];
    const int64_t least = shape[axis] / parts[axis];
    const int64_t longer = shape[axis] % parts[axis];
    box.start[axis] = part * least + std::min(part, longer);
    box.shape[axis] = least + (part < longer ? 1 : 0);
    rest /= parts[axis];
  }
  return box;
}

Box Grid::block(int rank) const {
  Box box = own(rank);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t first = box.start[axis] - halos[axis];
    int64_t end = box.start[axis] + box.shape[axis] + halos[axis];
    if (periodic[axis] == 0) {
      first = std::max<int64_t>(first, 0);
      end = std::min(end, shape[axis]);
    }
    box.start[axis] = first;
    box.shape[axis] = end - first;
  }
  return box;
}

std::string Grid::text_of(const Shape& list) const {
  if (!column_major) {
    return skerry::detail::text_of(list);
  }
  std::string words;
  for (size_t axis = list.size(); axis-- > 0;) {
    words += text(list[axis], axis > 0 ? "," : "");
  }
  return text("(", words, ")");
}

std::string Grid::name_of(size_t axis) const {
  return column_major ? text("dimension ", shape.size() - axis) : text("axis ", axis);
}

}  // namespace skr::mpi
