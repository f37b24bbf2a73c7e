#pragma once

#include <span>

#include "backends/cuda/jit/launch.hpp"
#include "plan/expression.hpp"

namespace skr::cuda {

/// How kernels address an expression's operands, and the code and arguments that follow from it.
/// map/expression.cuh is the other half. Scalars, extents and strides are all arguments.
class ExpressionCode {
 public:
  /// A thread takes up to `widest` neighbours along the last axis at a time, in one access where
  /// every operand allows. With `ragged`, a shape of rank 1 needn't be a multiple of that.
  ExpressionCode(const Expression& expression, int widest, bool ragged);

  int width() const { return width_; }
  /// The bytes that one position loads.
  int64_t bytes_loaded() const;
  /// The shape, with the last axis counted in groups of width().
  Dims grouped_shape() const;

  void add_to_key(KernelKey& key) const;
  /// Adds a Frame whose positions are numbered through `numbered`, a shape of the same rank.
  void add_frame(Arguments& arguments, const Dims& numbered) const;

  /// The portable bodies and expression.cuh.
  static std::string prelude();
  /// The members of a Program: its constants, Inputs, Outputs, load() and evaluate(). `results` are
  /// the steps that become Outputs::y0, y1...
  std::string members(std::span<const uint16_t> results) const;
  /// An expression for the offset of an operand at position `at`.
  std::string offset(size_t operand) const;
  /// The statement that loads an operand into `in`.
  std::string load(size_t operand) const;
  /// The operands that steps load or count.
  SmallVector<uint16_t, 8> inputs() const;

 private:
  /// How an operand moves along the last axis. Numbered as in expression.cuh.
  enum class Along : uint8_t { Still, Unit, Strided };

  struct Addressing {
    Along along;
    uint16_t twin;  ///< the first operand with the same strides, whose offset serves for both
  };

  bool allows_width(int width, bool ragged) const;
  std::string value(const Step& step) const;

  const Expression& expression_;
  SmallVector<Addressing, 8> addressing_;
  int width_ = 1;
  bool wide_ = false;  ///< positions or offsets need 64 bits
  bool ragged_ = false;
};

/// The most copies of the expression for a kernel to hold: each adds to the time of its compile.
int most_copies(const Expression& expression);

/// Adds a Divisor for numbers below 2^31, or with `wide` below 2^63.
void add_divisor(Arguments& arguments, int64_t divisor, bool wide);

}  // namespace skr::cuda
