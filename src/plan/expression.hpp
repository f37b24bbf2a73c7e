#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "base/index_map.hpp"
#include "plan/op.hpp"

namespace skr {

/// Elements seen through a plan's shape.
struct Operand {
  /// Where the element at position zero is, or would be if the operand reached that far. Null for a
  /// counter, whose i64 value at each position is `start` plus what the element's offset would be.
  std::byte* data = nullptr;
  DType type = DType::F64;
  Dims strides;
  int64_t start = 0;
};

/// The address `bytes` further on, which needn't lie in any allocation.
inline std::byte* displaced(const std::byte* data, int64_t bytes) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(data) +
                                      static_cast<uintptr_t>(bytes));
}

/// One value of an expression, made from earlier ones.
struct Step {
  /// What each has in `arguments`. The steps come first.
  enum class Kind : uint8_t {
    Load,    ///< an operand
    Count,   ///< an operand that is a counter
    Scalar,  ///< a scalar's number
    Window,  ///< nothing: it is the core's output; only in a WindowPlan or an FftPlan
    Cast,    ///< a step
    Apply,   ///< the op's operands
    Fetch,   ///< an offset in elements, and the operand to start from
    Choose,  ///< the value inside a box, the value outside it, and the box
    Shift,   ///< a step, an axis, and how far ahead to look; only in a StencilPlan
    Reduce,  ///< a step, a Reduction, and the scalar that is its divisor; only in a RowsPlan
  };

  Kind kind = Kind::Apply;
  Op op = Op::copy;
  DType type = DType::F64;     ///< of the value
  DType working = DType::F64;  ///< that the op works in, or that the cast or reduction starts from
  std::array<uint16_t, 3> arguments{};
  /// Outside this box the value means nothing, and no memory may be read for it.
  uint16_t box = 0;

  /// How many of `arguments` are steps.
  size_t arity() const {
    if (kind == Kind::Apply) {
      return info_of(op).arity;
    }
    return kind < Kind::Cast ? 0 : kind == Kind::Choose ? 2 : 1;
  }
  bool reads_an_operand() const { return kind == Kind::Load || kind == Kind::Count; }
  int distance() const { return static_cast<int16_t>(arguments[2]); }

  friend bool operator==(const Step&, const Step&) = default;
};

/// A value that a pass writes to an operand. Only a StencilPlan's may have a box.
struct Store {
  uint16_t step = 0;
  uint16_t operand = 0;
  uint16_t box = 0;
};

/// A straight-line program that runs at every position of a shape.
struct Expression {
  Dims shape;
  SmallVector<Step, 24> steps;
  std::vector<Operand> operands;
  /// Each in the low bytes of its word. A cf64 takes two.
  SmallVector<uint64_t, 4> scalars;
  /// Numbered from 1, since box 0 is the whole shape.
  std::vector<Box> boxes;
  SmallVector<Store, 2> stores;

  const Box& box(uint16_t number) const { return boxes[number - size_t{1}]; }
  /// Whether a box leaves out any positions along an axis.
  bool limits(uint16_t number, size_t axis) const {
    return number != 0 && box(number).extent[axis] != shape[axis];
  }
  ScalarBits bits_of(const Step& scalar) const {
    const size_t first = scalar.arguments[0];
    return {scalars[first], size_of(scalar.type) > 8 ? scalars[first + 1] : 0};
  }
  bool has(Step::Kind kind) const;
  int cost() const;
  /// Whether a load jumps along the last axis, so that neighbours share no cache line.
  bool reads_across_rows() const;

  /// These return the new step's number.
  uint16_t append(const Step& step);
  uint16_t cast(uint16_t step, DType type);

  /// Stores a step through a new operand.
  Operand& add_store(uint16_t step, std::byte* data, Dims strides, uint16_t within = 0);

  /// Axis i becomes the old axis `order[i]`.
  void permute(const Dims& order);
  /// Adds an axis of extent 1.
  void insert_axis(size_t axis);

  /// Drops axes of extent 1 and merges neighbours that everything steps through evenly, keeping the
  /// order of the positions and at least one axis. The last `kept` axes stay as they are.
  void simplify(size_t kept = 0);

 private:
  bool can_merge(size_t axis) const;
  void erase_axis(size_t axis);
};

}  // namespace skr
