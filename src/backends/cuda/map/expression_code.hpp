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
  /// The members of a Program: the next two, Outputs, load(), evaluate() and store(). `results` are
  /// the steps that become Outputs::y0, y1..., and store() ends with the statements in `more`.
  std::string members(std::span<const uint16_t> results, std::string_view more = {}) const;
  /// The rank, Index and Frame.
  std::string types() const;
  /// The width, Position and Inputs.
  std::string positions_and_inputs() const;

  /// An expression for the offset of an operand at position `at`.
  std::string offset(size_t operand) const;
  /// The statements that tell `in` which boxes `at` lies in. They come before any load.
  std::string box_tests() const;
  /// The same for one box, as an expression.
  std::string box_test(uint16_t box) const;
  /// The statement that loads a step's operand into `in`.
  std::string load(const Step& step) const;
  /// The statement that defines a step's variable, for one lane of `in`.
  std::string definition(uint16_t step) const;
  /// An expression for a Scalar, a Cast or an Apply, given one for each of its arguments.
  static std::string formula(const Step& step, const std::function<std::string(size_t)>& argument);

  /// Leaves out each load where a Choose never takes it. Only if the stores are all the results.
  void skip_holes();
  /// The box inside which an operand isn't loaded, or 0.
  uint16_t hole_of(size_t operand) const { return addressing_[operand].hole; }

 private:
  /// How an operand moves along the last axis. Numbered as in expression.cuh.
  enum class Along : uint8_t { Still, Unit, Strided };

  struct Addressing {
    Along along;
    uint16_t twin;  ///< the first operand with the same strides, whose offset serves for both
    uint16_t hole = 0;
  };

  bool allows_width(int width, bool ragged) const;
  uint64_t limited_axes(uint16_t box) const;
  std::string value(const Step& step) const;

  const Expression& expression_;
  SmallVector<Addressing, 8> addressing_;
  int width_ = 1;
  bool wide_ = false;  ///< positions or offsets need 64 bits
  bool ragged_ = false;
};

/// The most copies of the expression for a kernel to hold: each adds to the time of its compile.
int most_copies(const Expression& expression);

}  // namespace skr::cuda
