#include "plan/expression.hpp"

#include <algorithm>

namespace skr {
namespace {

Dims permuted(const Dims& dims, const Dims& order) {
  Dims result(order.size());
  for (size_t axis = 0; axis < order.size(); ++axis) {
    result[axis] = dims[static_cast<size_t>(order[axis])];
  }
  return result;
}

}  // namespace

int Expression::cost() const {
  int total = 0;
  for (const Step& step : steps) {
    total += step.kind == Step::Kind::Apply ? info_of(step.op).cost : 0;
  }
  return total;
}

void Expression::permute(const Dims& order) {
  shape = permuted(shape, order);
  for (Operand& operand : operands) {
    operand.strides = permuted(operand.strides, order);
  }
}

size_t Expression::simplify(size_t fence) {
  const auto erase = [&](size_t axis) {
    shape.erase(axis);
    for (Operand& operand : operands) {
      operand.strides.erase(axis);
    }
  };
  const auto simplify_group = [&](size_t begin, size_t end) {
    for (size_t axis = end; axis-- > begin;) {
      const bool merges =
          axis + 1 < end && std::ranges::all_of(operands, [&](const Operand& operand) {
            return operand.strides[axis] == operand.strides[axis + 1] * shape[axis + 1];
          });
      if (merges) {
        shape[axis + 1] *= shape[axis];
      }
      if (merges || shape[axis] == 1) {
        erase(axis);
        --end;
      }
    }
    if (begin == end) {
      shape.insert(begin, 1);
      for (Operand& operand : operands) {
        operand.strides.insert(begin, 0);
      }
      ++end;
    }
    return end;
  };
  simplify_group(fence, shape.size());
  return fence == 0 ? 0 : simplify_group(0, fence);
}

}  // namespace skr
