#pragma once

#include "plan/map_plan.hpp"

/// Gathers and scatters that move whole rows, and so need an offset for each row and not for each
/// element. Both do nothing, and return false, for any other plan.
namespace skr::cpu {

inline bool wants_all(const ScatterPlan& plan) {
  const Step& wanted = plan.expression.steps[plan.wanted];
  return wanted.kind == Step::Kind::Scalar && plan.expression.scalars[wanted.arguments[0]] != 0;
}

bool try_to_gather_rows(const Expression& expression);
bool try_to_scatter_rows(const ScatterPlan& plan);

}  // namespace skr::cpu
