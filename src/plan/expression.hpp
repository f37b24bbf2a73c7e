#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "base/layout.hpp"
#include "plan/op.hpp"

namespace skr {

/// Elements seen through a plan's shape.
struct Operand {
  /// The element at position zero. Null for a counter, whose i64 value at each position is
  /// `start` plus what the element's offset would be.
  std::byte* data = nullptr;
  DType type = DType::F64;
  Dims strides;
  int64_t start = 0;
};

/// One value of an expression, made from earlier ones.
struct Step {
  enum class Kind : uint8_t { Load, Count, Scalar, Cast, Apply, Fetch };

  Kind kind = Kind::Apply;
  Op op = Op::copy;
  DType type = DType::F64;     ///< of the value
  DType working = DType::F64;  ///< that the op works in, or that the cast starts from
  /// The number of the operand or of the scalar, or else those of earlier steps. A Fetch has a
  /// step that is an offset in elements, then a scalar that is the address to start from.
  std::array<uint16_t, 3> arguments{};

  /// How many of `arguments` are steps.
  size_t arity() const {
    if (kind == Kind::Apply) {
      return info_of(op).arity;
    }
    return kind == Kind::Cast || kind == Kind::Fetch ? 1 : 0;
  }

  friend bool operator==(const Step&, const Step&) = default;
};

/// A straight-line program that runs at every position of a shape.
struct Expression {
  Dims shape;
  SmallVector<Step, 24> steps;
  /// What the steps load, followed by anything that the plan stores to.
  std::vector<Operand> operands;
  /// Each in the low bytes of its word.
  SmallVector<uint64_t, 4> scalars;

  int cost() const;

  /// These return the new step's number.
  uint16_t append(const Step& step);
  uint16_t cast(uint16_t step, DType type);

  /// Axis i becomes the old axis `order[i]`.
  void permute(const Dims& order);

  /// Drops axes of extent 1 and merges neighbours that every operand steps through evenly, keeping
  /// the order of the positions and at least one axis.
  void simplify();
};

}  // namespace skr
