#include "plan/expression.hpp"

#include <algorithm>
#include <cstring>

namespace skr {

int Expression::cost() const {
  int total = 0;
  for (const Step& step : steps) {
    total += step.kind == Step::Kind::Apply ? info_of(step.op).cost : 0;
  }
  return total;
}

uint16_t Expression::append(const Step& step) {
  static_assert(std::has_unique_object_representations_v<Step>);
  const Step* known = std::ranges::find_if(
      steps, [&](const Step& other) { return std::memcmp(&other, &step, sizeof step) == 0; });
  const auto number = static_cast<size_t>(known - steps.begin());
  if (number == steps.size()) {
    steps.push_back(step);
  }
  return static_cast<uint16_t>(number);
}

uint16_t Expression::cast(uint16_t step, DType type) {
  const DType from = steps[step].type;
  return from == type ? step : append({Step::Kind::Cast, Op::copy, type, from, {step}});
}

void Expression::permute(const Dims& order) {
  shape = permuted(shape, order);
  for (Operand& operand : operands) {
    operand.strides = permuted(operand.strides, order);
  }
}

void Expression::simplify() {
  for (size_t axis = shape.size(); axis-- > 0;) {
    const bool merges =
        axis + 1 < shape.size() && std::ranges::all_of(operands, [&](const Operand& operand) {
          return operand.strides[axis] == operand.strides[axis + 1] * shape[axis + 1];
        });
    if (merges) {
      shape[axis + 1] *= shape[axis];
    }
    if (merges || shape[axis] == 1) {
      shape.erase(axis);
      for (Operand& operand : operands) {
        operand.strides.erase(axis);
      }
    }
  }
  if (shape.empty()) {
    shape.push_back(1);
    for (Operand& operand : operands) {
      operand.strides.push_back(0);
    }
  }
}

}  // namespace skr
