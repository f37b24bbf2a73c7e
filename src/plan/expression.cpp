#include "plan/expression.hpp"

#include <algorithm>
#include <cstdlib>

namespace skr {
namespace {

/// A shift along an axis may become one this long along the next.
constexpr int64_t longest_merged_shift = 8;

}  // namespace

bool Expression::has(Step::Kind kind) const {
  return std::ranges::find(steps, kind, &Step::kind) != steps.end();
}

int Expression::cost() const {
  int total = 0;
  for (const Step& step : steps) {
    total += step.kind == Step::Kind::Apply ? cost_of(step.op, step.working) : 0;
  }
  return total;
}

bool Expression::reads_across_rows() const {
  return std::ranges::any_of(steps, [&](const Step& step) {
    return step.kind == Step::Kind::Load &&
           std::abs(operands[step.arguments[0]].strides.back()) > 4;
  });
}

uint16_t Expression::append(const Step& step) {
  steps.push_back(step);
  return static_cast<uint16_t>(steps.size() - 1);
}

uint16_t Expression::cast(uint16_t step, DType type) {
  const DType from = steps[step].type;
  require_cast(from, type);
  return from == type ? step : append({Step::Kind::Cast, Op::copy, type, from, {step}});
}

Operand& Expression::add_store(uint16_t step, std::byte* data, Dims strides, uint16_t within) {
  stores.push_back({step, static_cast<uint16_t>(operands.size()), within});
  operands.push_back({data, steps[step].type, std::move(strides)});
  return operands.back();
}

void Expression::permute(const Dims& order) {
  shape = permuted(shape, order);
  for (Operand& operand : operands) {
    operand.strides = permuted(operand.strides, order);
  }
  for (Box& each : boxes) {
    each = {permuted(each.low, order), permuted(each.extent, order)};
  }
  for (Step& step : steps) {
    if (step.kind == Step::Kind::Shift) {
      step.arguments[1] =
          static_cast<uint16_t>(std::ranges::find(order, step.arguments[1]) - order.begin());
    }
  }
}

void Expression::insert_axis(size_t axis) {
  shape.insert(axis, 1);
  for (Operand& operand : operands) {
    operand.strides.insert(axis, 0);
  }
  for (Box& each : boxes) {
    each.low.insert(axis, 0);
    each.extent.insert(axis, 1);
  }
  for (Step& step : steps) {
    if (step.kind == Step::Kind::Shift && step.arguments[1] >= axis) {
      ++step.arguments[1];
    }
  }
}

bool Expression::can_merge(size_t axis) const {
  const int64_t inner = shape[axis + 1];
  const auto steps_evenly = [&](const Operand& operand) {
    return operand.strides[axis] == operand.strides[axis + 1] * inner;
  };
  const auto prevents = [&](const Step& step) {
    return step.kind == Step::Kind::Shift &&
           (step.arguments[1] == axis + 1 ||
            (step.arguments[1] == axis &&
             std::abs(step.distance()) * inner > longest_merged_shift));
  };
  return std::ranges::all_of(operands, steps_evenly) && std::ranges::none_of(steps, prevents) &&
         std::ranges::all_of(boxes,
                             [&](const Box& each) { return each.extent[axis + 1] == inner; });
}

/// Unless its extent is 1, the axis becomes part of the next.
void Expression::erase_axis(size_t axis) {
  const bool merges = shape[axis] > 1;
  const int64_t inner = merges ? shape[axis + 1] : 1;
  for (Box& each : boxes) {
    if (merges) {
      each.low[axis + 1] = each.low[axis] * inner;
      each.extent[axis + 1] = each.extent[axis] * inner;
    }
    each.low.erase(axis);
    each.extent.erase(axis);
  }
  for (Step& step : steps) {
    if (step.kind == Step::Kind::Shift && step.arguments[1] == axis) {
      step.arguments[2] = static_cast<uint16_t>(step.distance() * inner);
    } else if (step.kind == Step::Kind::Shift && step.arguments[1] > axis) {
      --step.arguments[1];
    }
  }
  for (Operand& operand : operands) {
    operand.strides.erase(axis);
  }
  if (merges) {
    shape[axis + 1] *= shape[axis];
  }
  shape.erase(axis);
}

void Expression::simplify(size_t kept) {
  for (size_t axis = shape.size() - kept; axis-- > 0;) {
    if (shape[axis] == 1 || (axis + 1 + kept < shape.size() && can_merge(axis))) {
      erase_axis(axis);
    }
  }
  if (shape.size() == kept) {
    insert_axis(0);
  }
}

}  // namespace skr
