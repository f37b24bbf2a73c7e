#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "plan/reduce_plan.hpp"

namespace skr {

/// Evaluates an expression with Reduce steps, a few rows at a time, and stores values in new
/// memory.
///
/// Each Reduce takes a sweep along the last axis, in the order of a ReducePlan's additions. One
/// more sweep stores what varies along the row. A store with a last stride of 0 has one value a
/// row.
struct RowsPlan {
  /// A ReducePlan of rows up to this long must add in an order that a RowsPlan can follow.
  static constexpr int64_t longest_row = 16384;

  struct Role {
    /// It has one value for the whole row.
    bool is_uniform = false;
    /// The first and the last sweep that need it. Those between can keep it, or compute it again.
    int first = -1;
    int last = -1;
  };

  struct Sweep {
    /// The Reduce that it is for, or none for the stores.
    std::optional<uint16_t> reduce;
    SmallVector<uint16_t, 2> results;
  };

  /// Simplifies the expression, which keeps at least two axes.
  RowsPlan(Expression given, int64_t bytes);

  bool is_uniform(const Store& store) const {
    return expression.operands[store.operand].strides.back() == 0;
  }
  /// The steps that a sweep must go through for `results`, in order. It looks no further than those
  /// for which `is_at_hand` is true, and includes them.
  template <class Predicate>
  std::vector<uint16_t> steps_for(std::span<const uint16_t> results,
                                  const Predicate& is_at_hand) const;

  Expression expression;
  /// As an Accumulation's, for every Reduce of floats. The others don't depend on the order.
  int64_t source_bytes;
  std::vector<Role> roles;
  std::vector<Sweep> sweeps;
};

template <class Predicate>
std::vector<uint16_t> RowsPlan::steps_for(std::span<const uint16_t> results,
                                          const Predicate& is_at_hand) const {
  std::vector<uint8_t> needed(expression.steps.size());
  for (const uint16_t result : results) {
    needed[result] = 1;
  }
  std::vector<uint16_t> found;
  for (auto i = static_cast<uint16_t>(needed.size()); i-- > 0;) {
    if (needed[i] == 0) {
      continue;
    }
    found.push_back(i);
    const Step& step = expression.steps[i];
    for (size_t k = is_at_hand(i) ? 0 : step.arity(); k-- > 0;) {
      needed[step.arguments[k]] = 1;
    }
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace skr
