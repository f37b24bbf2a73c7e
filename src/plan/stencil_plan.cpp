#include "plan/stencil_plan.hpp"

#include <algorithm>
#include <cstdlib>

namespace skr {
namespace {

bool is_shift_along(const Step& step, size_t axis) {
  return step.kind == Step::Kind::Shift && step.arguments[1] == axis;
}

/// The step under any shifts along the first axis, and their total distance.
std::pair<uint16_t, int> unshifted(const Expression& expression, uint16_t step) {
  int distance = 0;
  for (; is_shift_along(expression.steps[step], 0); step = expression.steps[step].arguments[0]) {
    distance += expression.steps[step].distance();
  }
  return {step, distance};
}

Box around_stores(const Expression& expression) {
  const auto box_of = [&](const Store& store) {
    return store.box == 0 ? Box::all(expression.shape) : expression.box(store.box);
  };
  Box hull = box_of(expression.stores[0]);
  for (const Store& store : expression.stores) {
    const Box box = box_of(store);
    for (size_t axis = 0; axis < 3; ++axis) {
      const int64_t high = std::max(hull.high(axis), box.high(axis));
      hull.low[axis] = std::min(hull.low[axis], box.low[axis]);
      hull.extent[axis] = high - hull.low[axis];
    }
  }
  return hull;
}

}  // namespace

bool StencilPlan::shifts_along(size_t axis) const {
  return std::ranges::any_of(expression.steps,
                             [&](const Step& step) { return is_shift_along(step, axis); });
}

std::optional<StencilPlan> StencilPlan::of(Expression expression) {
  expression.simplify();
  const bool is_narrow = expression.shape.back() < 16 && element_count(expression.shape) > 1 << 14;
  if (expression.shape.size() > 3 || is_narrow || expression.reads_across_rows()) {
    return std::nullopt;
  }
  StencilPlan plan;
  plan.expression = std::move(expression);
  while (plan.expression.shape.size() < 3) {
    plan.expression.insert_axis(plan.expression.shape.size() - 1);
  }
  if (!plan.shifts_along(0) && plan.shifts_along(1)) {
    plan.expression.permute({1, 0, 2});
  }
  plan.written = around_stores(plan.expression);
  plan.schedule();
  return plan;
}

/// Each step runs as late as its readers allow, which keeps the fewest planes.
void StencilPlan::schedule() {
  timings.resize(expression.steps.size());
  const auto require = [&](uint16_t step, int lead, std::array<int, 3> before,
                           std::array<int, 3> after) {
    Timing& timing = timings[step];
    timing.lead = timing.is_live ? std::max(timing.lead, lead) : lead;
    for (size_t axis = 0; axis < 3; ++axis) {
      timing.before[axis] =
          std::max(before[axis], timing.is_live ? timing.before[axis] : before[axis]);
      timing.after[axis] = std::max(after[axis], timing.is_live ? timing.after[axis] : after[axis]);
    }
    timing.is_live = true;
  };
  for (const Store& store : expression.stores) {
    const auto [step, distance] = unshifted(expression, store.step);
    require(step, distance, {-distance, 0, 0}, {distance, 0, 0});
  }
  for (size_t i = timings.size(); i-- > 0;) {
    const Step& step = expression.steps[i];
    Timing& timing = timings[i];
    for (size_t k = 0; timing.is_live && k < step.arity(); ++k) {
      const auto [source, ahead] = unshifted(expression, step.arguments[k]);
      std::array<int, 3> distance{ahead, 0, 0};
      if (step.kind == Step::Kind::Shift) {
        distance[step.arguments[1]] = step.distance();
      }
      std::array<int, 3> before = timing.before;
      std::array<int, 3> after = timing.after;
      for (size_t axis = 0; axis < 3; ++axis) {
        before[axis] -= distance[axis];
        after[axis] += distance[axis];
      }
      require(source, timing.lead + ahead + (is_shift_along(step, 1) ? 1 : 0), before, after);
      timing.taps[k] = {source, -timing.lead - ahead};
    }
  }
  for (size_t i = 0; i < timings.size(); ++i) {
    Timing& timing = timings[i];
    if (!timing.is_live || expression.steps[i].kind == Step::Kind::Scalar) {
      continue;
    }
    for (size_t k = 0; k < expression.steps[i].arity(); ++k) {
      Tap& tap = timing.taps[k];
      Timing& source = timings[tap.step];
      tap.age = expression.steps[tap.step].kind == Step::Kind::Scalar ? 0 : tap.age + source.lead;
      source.depth = std::max(source.depth, tap.age);
    }
    run_up_ = std::max(run_up_, timing.lead + timing.before[0]);
    for (size_t axis = 0; axis < 3; ++axis) {
      before_[axis] = std::max(before_[axis], timing.before[axis]);
      after_[axis] = std::max(after_[axis], timing.after[axis]);
    }
  }
  for (const Store& store : expression.stores) {
    const auto [step, distance] = unshifted(expression, store.step);
    outputs.push_back({step, timings[step].lead - distance});
    run_up_ = std::max(run_up_, outputs.back().lead);
  }
}

}  // namespace skr
