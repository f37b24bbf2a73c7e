#pragma once

#include "plan/expression.hpp"

namespace skr {

/// An expression in the making, whose values can be named before they are defined, and in any
/// order.
class Program {
 public:
  using Value = uint16_t;

  /// It adds operands and scalars to the expression at once, and the rest in `finish`.
  explicit Program(Expression& expression) : expression_(expression) {}

  size_t size() const { return values_.size(); }

  /// A step's arguments are values.
  Value add(const Step& step);
  void define(Value value, const Step& step) { values_[value] = step; }
  void equate(Value value, Value same);

  /// Scalars are never shared, so that their values can't change the kernel.
  Value scalar(DType type, ScalarBits bits);
  Value cast(Value value, DType from, DType to, uint16_t box);
  /// An op on i64.
  Value arithmetic(Op op, Value left, Value right, uint16_t box);
  Value arithmetic_with(Op op, Value left, int64_t number, uint16_t box);
  uint16_t add_operand(DType type, const Dims& strides, int64_t start);

  /// 0 for the whole shape.
  uint16_t number_of(const Box& box);
  Box box(uint16_t number) const {
    return number == 0 ? Box::all(expression_.shape) : boxes_[number - size_t{1}];
  }
  int64_t positions_in(uint16_t number) const {
    return element_count(number == 0 ? expression_.shape : boxes_[number - size_t{1}].extent);
  }

  /// Adds the steps that lead to a value, sharing equal ones, and returns its own. Every value must
  /// be defined by now.
  uint16_t finish(Value value);
  /// The expression's number for one of the program's boxes.
  uint16_t finish_box(uint16_t number);

 private:
  uint16_t emit(Step step);

  Expression& expression_;
  SmallVector<Step, 32> values_;
  std::vector<Box> boxes_;
  // In these three, 0 is none yet. The first two have step numbers plus 1.
  SmallVector<uint16_t, 32> steps_;
  SmallVector<uint16_t, 64> table_;
  SmallVector<uint16_t, 8> box_numbers_;
};

}  // namespace skr
