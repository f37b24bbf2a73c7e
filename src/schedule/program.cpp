#include "schedule/program.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/arithmetic.hpp"

namespace skr {
namespace {

size_t hash_of(const Step& step) {
  static_assert(std::has_unique_object_representations_v<Step> && sizeof(Step) <= 16);
  std::array<uint64_t, 2> words{};
  std::memcpy(words.data(), &step, sizeof step);
  return mix(mix(0, words[0]), words[1]) >> 24;
}

}  // namespace

Program::Value Program::add(const Step& step) {
  values_.push_back(step);
  return static_cast<Value>(values_.size() - 1);
}

void Program::equate(Value value, Value same) {
  define(value, {Step::Kind::Apply, Op::copy, DType::F64, DType::F64, {same}});
}

Program::Value Program::scalar(DType type, ScalarBits bits) {
  const auto number = static_cast<uint16_t>(expression_.scalars.size());
  expression_.scalars.push_back(bits[0]);
  if (size_of(type) > 8) {
    expression_.scalars.push_back(bits[1]);
  }
  return add({Step::Kind::Scalar, Op::copy, type, type, {number}});
}

Program::Value Program::cast(Value value, DType from, DType to, uint16_t box) {
  return from == to ? value : add({Step::Kind::Cast, Op::copy, to, from, {value}, box});
}

Program::Value Program::arithmetic(Op op, Value left, Value right, uint16_t box) {
  return add({Step::Kind::Apply, op, DType::I64, DType::I64, {left, right}, box});
}

Program::Value Program::arithmetic_with(Op op, Value left, int64_t number, uint16_t box) {
  return arithmetic(op, left, scalar(DType::I64, {static_cast<uint64_t>(number)}), box);
}

uint16_t Program::add_operand(DType type, const Dims& strides, int64_t start) {
  if (expression_.operands.empty()) {
    expression_.operands.reserve(4);
  }
  expression_.operands.push_back({nullptr, type, strides, start});
  return static_cast<uint16_t>(expression_.operands.size() - 1);
}

uint16_t Program::number_of(const Box& box) {
  if (box.extent == expression_.shape) {
    return 0;
  }
  const auto number = static_cast<size_t>(std::ranges::find(boxes_, box) - boxes_.begin());
  if (number == boxes_.size()) {
    boxes_.push_back(box);
  }
  return static_cast<uint16_t>(number + 1);
}

uint16_t Program::finish_box(uint16_t number) {
  if (number == 0) {
    return 0;
  }
  box_numbers_.resize(boxes_.size() + 1, uint16_t{0});
  if (box_numbers_[number] == 0) {
    expression_.boxes.push_back(box(number));
    box_numbers_[number] = static_cast<uint16_t>(expression_.boxes.size());
  }
  return box_numbers_[number];
}

/// The arguments are the expression's steps, and the boxes still the program's.
uint16_t Program::emit(Step step) {
  const uint16_t first = step.arguments[0];
  const bool changes_nothing =
      (step.kind == Step::Kind::Apply && step.op == Op::copy) ||
      (step.kind == Step::Kind::Choose && first == step.arguments[1]) ||
      (step.kind == Step::Kind::Shift && expression_.steps[first].kind == Step::Kind::Scalar);
  if (changes_nothing) {
    return first;
  }
  step.box = finish_box(step.box);
  if (step.kind == Step::Kind::Choose) {
    step.arguments[2] = finish_box(step.arguments[2]);
  }
  for (size_t slot = hash_of(step);; ++slot) {
    uint16_t& known = table_[slot & (table_.size() - 1)];
    if (known == 0) {
      known = static_cast<uint16_t>(expression_.append(step) + 1);
    }
    if (std::memcmp(&expression_.steps[known - size_t{1}], &step, sizeof step) == 0) {
      return static_cast<uint16_t>(known - 1);
    }
  }
}

uint16_t Program::finish(Value value) {
  if (steps_.empty()) {
    steps_.resize(values_.size(), uint16_t{0});
    table_.resize(std::bit_ceil(2 * values_.size()), uint16_t{0});
  }
  SmallVector<Value, 32> path;
  for (path.push_back(value); steps_[value] == 0;) {
    Step step = values_[path.back()];
    size_t ready = 0;
    for (const size_t arity = step.arity(); ready < arity; ++ready) {
      uint16_t& argument = step.arguments[ready];
      if (steps_[argument] == 0) {
        path.push_back(argument);
        break;
      }
      argument = static_cast<uint16_t>(steps_[argument] - 1);
    }
    if (ready == step.arity()) {
      steps_[path.back()] = static_cast<uint16_t>(emit(step) + 1);
      path.pop_back();
    }
  }
  return static_cast<uint16_t>(steps_[value] - 1);
}

}  // namespace skr
