#pragma once

#include <array>
#include <string>
#include <vector>

#include "plan/portable/order.hpp"

namespace skr {

/// Each output is the element of its window that has `rank` others before it, in the order of the
/// frame's keys. The output is dense and isn't empty.
struct OrderPlan {
  /// Of a window that isn't a box's minimum, with the elements that its footprint leaves out.
  static constexpr int64_t most_elements = int64_t{1} << 24;
  /// A box's minimum is one plane deep, and if it is longer than this it has only one long side.
  static constexpr int64_t longest_flat_box = 127;

  DType type = DType::U8;
  portable::order::Frame frame;
  /// On the host, in the window's shape: nonzero where an element counts. Empty for all of them.
  std::vector<uint8_t> footprint;
  int64_t count = 1;  ///< of the elements that count
  int64_t rank = 0;   ///< at most half of them

  bool is_box_minimum() const { return rank == 0 && footprint.empty(); }
  int64_t size(size_t axis) const { return frame.axes[axis].size; }
  int64_t extent(size_t axis) const { return frame.axes[axis].extent; }

  /// A plane, a row and a column of the window.
  using Point = std::array<int32_t, 3>;
  /// Those that count, in order.
  std::vector<Point> points() const;

  /// Calls `f` with a zero of the type that portable::order takes the elements for.
  template <class F>
  decltype(auto) with_element(const F& f) const {
    return is_float(type) ? with_float(type, f) : with_unsigned(size_of(type), f);
  }
};

std::string summary(const OrderPlan& plan);

/// A Walk for the plan, and the tables that it points to.
struct WalkTables {
  explicit WalkTables(const OrderPlan& plan);
  WalkTables(const WalkTables&) = delete;
  WalkTables& operator=(const WalkTables&) = delete;
  ~WalkTables() = default;

  std::vector<portable::order::Run> runs;
  std::vector<uint8_t> covers;
  portable::order::Walk walk{};
  int64_t tiles;  ///< in all the volumes
};

}  // namespace skr
