#include "backends/cuda/map/custom_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/map/map_code.hpp"

namespace skr::cuda {
namespace {

MapParts parts_of(const CustomPlan& plan, const ExpressionCode& code) {
  const Expression& expression = plan.expression;
  MapParts parts;
  std::string parameters;
  std::string values;
  for (size_t i = 0; i < plan.values.size(); ++i) {
    const char* comma = i == 0 ? "" : ", ";
    parameters += fmt::format("{}{} {}", comma, name_of(expression.steps[plan.values[i]].type),
                              plan.parameters[i]);
    values += fmt::format("{}out.y{}.lane[i]", comma, i);
    parts.results.push_back(plan.values[i]);
  }
  const size_t target = expression.operands.size() - 1;
  parts.declarations = fmt::format(
      "using T = {};\n"
      "inline auto skerry_custom({}) {{ return (\n"
      "#line 1 \"expression\"\n{}\n); }}\n",
      name_of(expression.operands[target].type), parameters, plan.text);
  parts.stores = fmt::format(
      "    Lanes<T, width> y;\n"
      "#pragma unroll\n"
      "    for (int i = 0; i < width; ++i) y.lane[i] = cast<T>(skerry_custom({}));\n"
      "    put(y, frame.operands[{}], {}, at);\n",
      values, target, code.offset(target));
  return parts;
}

}  // namespace

Launch plan_launch(const CustomPlan& plan) {
  const int copies = std::min(most_copies(plan.expression), 4);
  const ExpressionCode code(plan.expression, copies, true);
  const int unroll = unroll_for(code, copies);
  Launch launch(Family::Custom);
  code.add_to_key(launch.key);
  launch.key.add(plan.expression.operands.back().type, plan.values.size());
  for (size_t i = 0; i < plan.values.size(); ++i) {
    launch.key.add(plan.values[i]);
    launch.key.add_text(plan.parameters[i]);
  }
  launch.key.add_text(plan.text);
  launch.source = [&plan, code, unroll] { return map_source(code, unroll, parts_of(plan, code)); };
  cover(launch, code, unroll, runs_for(plan.expression), std::nullopt);
  return launch;
}

}  // namespace skr::cuda
