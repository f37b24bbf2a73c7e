// The pieces that every kind of random program is written from.
#pragma once

#include "api/random_programs/calls.hpp"

namespace test {

class Author : public Choices {
 public:
  Author(Program& program, uint64_t seed);

  Program& program() const { return program_; }
  size_t any_axis(const Name& array) { return bits() % array.rank(); }
  Name any_scalar();

  /// A new array: uploaded, generated, or a transposed or strided view of an upload.
  Name input(skr_dtype dtype, const Shape& shape);
  /// A new array that broadcasts to `shape`.
  Name operand(skr_dtype dtype, const Shape& shape);
  /// Mostly arithmetic that keeps both operands' information, in the first one's type.
  Name combine(const Name& a, const Name& b);
  /// One to three operations on `array`, of its shape.
  Name formula(Name array);

  Name any_view(const Name& array);
  Name any_reshape(const Name& array);
  // These need an axis and an element.
  Name any_roll(const Name& array);
  Name any_pad(const Name& array);
  Name any_filter(const Name& array);
  Name any_scan(const Name& array);
  Name any_reduction(const Name& array, const Shape& axes, bool keepdims);

  /// Has the array read at the end.
  void keep(const Name& array) { kept_.push_back(array); }
  /// Does something that can cut a pass short. How often is drawn once for the program, and for
  /// many it is never.
  void maybe_interrupt(const Name& array);
  /// Reads what was kept, in any order and releasing each in turn.
  void finish();

 private:
  void change_stream();
  void borrow(const Name& array);

  Program& program_;
  bool with_edges_;
  uint64_t calm_;  ///< one chance of an interruption in this many is taken, or for 0 none
  Names kept_;
};

}  // namespace test
