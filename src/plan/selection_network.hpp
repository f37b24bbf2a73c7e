#pragma once

#include <vector>

#include "plan/order_plan.hpp"

namespace skr {

/// Minima and maxima that give an OrderPlan's outputs for a small tile of them, with no branches.
///
/// What all of the tile's windows share is sorted once, and the values that can't be any output are
/// dropped. Each half of the tile then merges in what its own windows share, and so on down to
/// single outputs. No comparison is made twice.
struct SelectionNetwork {
  struct Tile {
    int32_t rows;
    int32_t columns;
    /// A value is a whole row, which may be read some columns further on. So the work on one column
    /// serves its neighbours too. `columns` is then 1.
    bool shifts;
  };

  struct Operand {
    int32_t value;
    int32_t shift;

    friend auto operator<=>(const Operand&, const Operand&) = default;
  };

  /// `low` and `high` are the values that it makes, or -1 if nothing needs one.
  struct Exchange {
    Operand a;
    Operand b;
    int32_t low;
    int32_t high;
    int32_t reach;  ///< how many columns beyond the outputs' it is needed for
  };

  SelectionNetwork(const OrderPlan& plan, Tile tile);

  /// The first values are the inputs, in planes of these.
  int32_t input_rows;
  int32_t input_columns;
  int32_t inputs;
  int32_t values;
  std::vector<Exchange> exchanges;
  std::vector<Operand> outputs;  ///< row by row
};

}  // namespace skr
