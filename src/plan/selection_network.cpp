#include "plan/selection_network.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <unordered_map>

#include "base/arithmetic.hpp"
#include "base/interrupt.hpp"

namespace skr {
namespace {

class NetworkBuilder {
 public:
  using Operand = SelectionNetwork::Operand;
  using Point = OrderPlan::Point;
  using Points = std::vector<Point>;
  using Ascending = std::vector<Operand>;

  /// Some of the tile's outputs.
  struct Part {
    int32_t row;
    int32_t column;
    int32_t rows;
    int32_t columns;

    bool is_single() const { return rows == 1 && columns == 1; }
    std::array<Part, 2> halves() const {
      if (columns >= rows) {
        const int32_t half = columns / 2;
        return {{{row, column, rows, half}, {row, column + half, rows, columns - half}}};
      }
      const int32_t half = rows / 2;
      return {{{row, column, half, columns}, {row + half, column, rows - half, columns}}};
    }
  };

  NetworkBuilder(SelectionNetwork& network, const OrderPlan& plan, SelectionNetwork::Tile tile)
      : network_(network), window_(plan.points()), rank_(plan.rank), tile_(tile) {}

  /// The part's outputs have `rank` among the candidates and the points that aren't yet `seen`.
  void select(const Part& part, const Points& seen, Ascending candidates, int64_t rank) {
    const Points shared = shared_by(part);
    Points fresh;
    std::ranges::set_difference(shared, seen, std::back_inserter(fresh));
    Ascending extra = sorted(fresh);
    const int64_t unseen = std::ssize(window_) - std::ssize(shared);
    const auto trim = [&](Ascending& list, int64_t others) {
      list.resize(std::min(list.size(), static_cast<size_t>(rank) + 1));
      const int64_t too_low = std::max<int64_t>(rank - unseen - others, 0);
      list.erase(list.begin(), list.begin() + too_low);
      rank -= too_low;
    };
    trim(candidates, std::ssize(extra));
    trim(extra, std::ssize(candidates));
    candidates = merged(candidates, extra);
    trim(candidates, 0);
    if (part.is_single()) {
      const int32_t number = part.row * tile_.columns + part.column;
      network_.outputs[static_cast<size_t>(number)] = candidates[0];
      return;
    }
    for (const Part& half : part.halves()) {
      select(half, shared, candidates, rank);
    }
  }

 private:
  Points shared_by(const Part& part) const {
    Points shared;
    if (part.is_single()) {
      for (const auto& [z, y, x] : window_) {
        shared.push_back({z, y + part.row, x + part.column});
      }
    } else {
      const auto [first, second] = part.halves();
      std::ranges::set_intersection(shared_by(first), shared_by(second),
                                    std::back_inserter(shared));
    }
    return shared;
  }

  /// The lowest of them, as far as the rank. Points are split where others' will be too, so that
  /// the same comparisons come up again. It reorders them.
  Ascending sorted(std::span<Point> points) {
    if (points.empty()) {
      return {};
    }
    check_interrupt();
    // A minimum is quickest from rows, since one of 2n columns is two shifts of one of n.
    for (const size_t axis :
         rank_ == 0 ? std::array<size_t, 3>{0, 1, 2} : std::array<size_t, 3>{2, 1, 0}) {
      const auto [first, last] =
          std::ranges::minmax(points, {}, [&](const Point& point) { return point[axis]; });
      if (first[axis] == last[axis]) {
        continue;
      }
      const int32_t origin = tile_.shifts && axis == 2 ? first[axis] : 0;
      const uint32_t bit =
          std::bit_floor(static_cast<uint32_t>((first[axis] - origin) ^ (last[axis] - origin)));
      const auto later = std::ranges::partition(points, [&](const Point& point) {
        return (static_cast<uint32_t>(point[axis] - origin) & bit) == 0;
      });
      const Ascending lower = sorted({points.begin(), later.begin()});
      Ascending both = merged(lower, sorted(later));
      both.resize(std::min(both.size(), static_cast<size_t>(rank_) + 1));
      return both;
    }
    const auto [z, y, x] = points[0];
    const int32_t row = z * network_.input_rows + y;
    return {tile_.shifts ? Operand{row, x} : Operand{row * network_.input_columns + x, 0}};
  }

  /// Batcher's odd-even merge, for any two lengths.
  Ascending merged(const Ascending& a, const Ascending& b) {
    if (a.empty() || b.empty()) {
      return a.empty() ? b : a;
    }
    Ascending all;
    all.reserve(a.size() + b.size());
    if (a.size() == 1 && b.size() == 1) {
      exchange(a[0], b[0], all);
      return all;
    }
    const Ascending even = merged(every_other(a, 0), every_other(b, 0));
    const Ascending odd = merged(every_other(a, 1), every_other(b, 1));
    all.push_back(even[0]);
    for (size_t i = 0; all.size() < a.size() + b.size(); ++i) {
      if (i < odd.size() && i + 1 < even.size()) {
        exchange(odd[i], even[i + 1], all);
      } else {
        all.push_back(i < odd.size() ? odd[i] : even[i + 1]);
      }
    }
    return all;
  }

  static Ascending every_other(const Ascending& list, size_t first) {
    Ascending some((list.size() + 1 - first) / 2);
    for (size_t i = 0; i < some.size(); ++i) {
      some[i] = list[first + 2 * i];
    }
    return some;
  }

  /// Appends the lesser and the greater.
  void exchange(Operand a, Operand b, Ascending& list) {
    const int32_t shift = std::min(a.shift, b.shift);
    a.shift -= shift;
    b.shift -= shift;
    const auto [found, is_new] = made_.try_emplace(std::minmax(a, b), network_.values);
    const int32_t low = found->second;
    if (is_new) {
      network_.exchanges.push_back({a, b, low, low + 1, 0});
      network_.values += 2;
    }
    list.push_back({low, shift});
    list.push_back({low + 1, shift});
  }

  struct Hash {
    size_t operator()(const std::pair<Operand, Operand>& pair) const {
      return mix(mix(0, std::bit_cast<uint64_t>(pair.first)), std::bit_cast<uint64_t>(pair.second));
    }
  };

  SelectionNetwork& network_;
  const Points window_;
  const int64_t rank_;
  const SelectionNetwork::Tile tile_;
  std::unordered_map<std::pair<Operand, Operand>, int32_t, Hash> made_;
};

}  // namespace

SelectionNetwork::SelectionNetwork(const OrderPlan& plan, Tile tile)
    : input_rows(static_cast<int32_t>(plan.size(1)) + tile.rows - 1),
      input_columns(tile.shifts ? 1 : static_cast<int32_t>(plan.size(2)) + tile.columns - 1),
      inputs(static_cast<int32_t>(plan.size(0)) * input_rows * input_columns),
      values(inputs),
      outputs(static_cast<size_t>(tile.rows) * static_cast<size_t>(tile.columns)) {
  NetworkBuilder(*this, plan, tile).select({0, 0, tile.rows, tile.columns}, {}, {}, plan.rank);

  std::vector<int32_t> reaches(static_cast<size_t>(values), -1);
  const auto reach_of = [&](int32_t value) -> int32_t& {
    return reaches[static_cast<size_t>(value)];
  };
  const auto need = [&](Operand operand, int32_t reach) {
    reach_of(operand.value) = std::max(reach_of(operand.value), operand.shift + reach);
  };
  for (const Operand output : outputs) {
    need(output, 0);
  }
  for (auto step = exchanges.rbegin(); step != exchanges.rend(); ++step) {
    step->reach = std::max(reach_of(step->low), reach_of(step->high));
    step->low = reach_of(step->low) < 0 ? -1 : step->low;
    step->high = reach_of(step->high) < 0 ? -1 : step->high;
    if (step->reach >= 0) {
      need(step->a, step->reach);
      need(step->b, step->reach);
    }
  }
  std::erase_if(exchanges, [](const Exchange& step) { return step.reach < 0; });
}

}  // namespace skr
