#include "backends/cuda/map/map_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/map/transposed_launch.hpp"
#include "base/arithmetic.hpp"

namespace skr::cuda {

Launch plan_launch(const MapPlan& plan) {
  constexpr int64_t fewest_worth_tiling = 4096;
  if (const std::optional<size_t> axis = plan.transposed_axis(2);
      axis && plan.expression.shape[*axis] * plan.expression.shape.back() >= fewest_worth_tiling) {
    return plan_transposed(plan, *axis);
  }
  const int copies = most_copies(plan.expression);
  ExpressionCode code(plan.expression, copies, true);
  code.skip_holes();
  const int unroll = unroll_for(code, copies);
  Launch launch = start_launch(Family::Map, plan, code);
  launch.source = [&plan, code, unroll] { return map_source(code, unroll, parts_of(plan)); };
  cover(launch, code, unroll, runs_for(plan.expression), plan.surround);
  return launch;
}

Launch plan_launch(const ScatterPlan& plan) {
  // The target's address travels as one more scalar.
  auto expression = std::make_shared<Expression>(plan.expression);
  expression->scalars.push_back(address_of(plan.target));
  const ExpressionCode code(*expression, 1, false);
  const int unroll = std::min(most_copies(*expression), 4);
  Launch launch(Family::Search);
  code.add_to_key(launch.key);
  launch.key.add(plan.value, plan.offset, plan.wanted);
  launch.source = [&plan, expression, code, unroll] {
    MapParts parts;
    parts.results = {plan.value, plan.offset, plan.wanted};
    parts.stores = fmt::format(
        "    if (out.y2.lane[0]) *element<{}>(frame.scalars[{}], out.y1.lane[0]) = "
        "out.y0.lane[0];\n",
        name_of(expression->steps[plan.value].type), expression->scalars.size() - 1);
    return map_source(code, unroll, parts);
  };
  cover(launch, code, unroll, 1, std::nullopt);
  return launch;
}

}  // namespace skr::cuda
