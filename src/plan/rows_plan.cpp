#include "plan/rows_plan.hpp"

namespace skr {

RowsPlan::RowsPlan(Expression given, int64_t bytes)
    : expression(std::move(given)), source_bytes(bytes), roles(expression.steps.size()) {
  expression.simplify(1);
  const size_t last_axis = expression.shape.size() - 1;
  for (size_t i = 0; i < roles.size(); ++i) {
    const Step& step = expression.steps[i];
    const bool varies =
        expression.limits(step.box, last_axis) ||
        (step.reads_an_operand() && expression.operands[step.arguments[0]].strides.back() != 0) ||
        (step.kind == Step::Kind::Choose && expression.limits(step.arguments[2], last_axis)) ||
        std::any_of(step.arguments.begin(), step.arguments.begin() + step.arity(),
                    [&](uint16_t argument) { return !roles[argument].is_uniform; });
    roles[i].is_uniform = step.kind == Step::Kind::Reduce || !varies;
    if (step.kind == Step::Kind::Reduce) {
      sweeps.push_back({static_cast<uint16_t>(i), {step.arguments[0]}});
    }
  }
  Sweep storing;
  for (const Store& store : expression.stores) {
    if (!is_uniform(store)) {
      storing.results.push_back(store.step);
    }
  }
  if (!storing.results.empty()) {
    sweeps.push_back(std::move(storing));
  }
  for (int sweep = 0; const Sweep& each : sweeps) {
    const auto is_known = [&](uint16_t step) {
      return roles[step].is_uniform || roles[step].first >= 0;
    };
    for (const uint16_t step : steps_for(each.results, is_known)) {
      roles[step].first = roles[step].first < 0 ? sweep : roles[step].first;
      roles[step].last = sweep;
    }
    ++sweep;
  }
}

}  // namespace skr
