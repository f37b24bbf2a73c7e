#pragma once

#include <optional>

#include "plan/expression.hpp"

namespace skr {

/// Evaluates an expression with Shift steps, in tiles with halos, and stores values in new memory.
///
/// The shape has three axes and is a torus: a shift past one end comes back at the other. A tile
/// spans the last two and sweeps along the first, a plane at a time. Each value is computed once
/// for each position of a tile, and kept for as many planes as later steps need.
struct StencilPlan {
  /// The furthest that one Shift looks.
  static constexpr int64_t longest_shift = 8;

  /// Where a step finds an argument: the value that `step` had `age` planes ago. This stands in for
  /// all shifts along the first axis, which therefore need no work.
  struct Tap {
    uint16_t step = 0;
    int age = 0;

    friend bool operator==(const Tap&, const Tap&) = default;
  };

  struct Timing {
    bool is_live = false;
    /// When the sweep is at plane z, the step computes plane z + lead.
    int lead = 0;
    /// The greatest age at which it is read.
    int depth = 0;
    /// How far before and after the stored positions its values are needed, along each axis.
    std::array<int, 3> before{};
    std::array<int, 3> after{};
    /// A shift along the middle axis has an age of at least 1, so that the tile's other rows are
    /// ready whichever order they run in.
    std::array<Tap, 3> taps{};
  };

  /// Nothing if the expression can't be brought to three axes, or would be read across its rows.
  static std::optional<StencilPlan> of(Expression expression);

  /// The planes that a sweep passes before the first that it stores.
  int run_up() const { return run_up_; }
  /// The largest `before` and `after` along an axis.
  std::pair<int, int> halo(size_t axis) const { return {before_[axis], after_[axis]}; }
  bool shifts_along(size_t axis) const;

  Expression expression;
  std::vector<Timing> timings;
  /// For each store. It writes the plane that is `lead` ahead of the sweep, at an age of 0.
  struct Output {
    uint16_t step;
    int lead;
  };
  SmallVector<Output, 2> outputs;
  /// The smallest box around the stores.
  Box written;

 private:
  void schedule();

  int run_up_ = 0;
  std::array<int, 3> before_{};
  std::array<int, 3> after_{};
};

}  // namespace skr
