#pragma once

#include "support/op_table.hpp"

namespace test {

/// How the operands and the result lie in memory.
enum class Arrangement { Contiguous, Strided, Reversed, Misaligned, Empty };

/// One row of the table in one type, with operands at the edges and at random, and their results.
class OpTrial {
 public:
  /// The operands have type `stored`, which the operation casts to `dtype`.
  OpTrial(const OpCase& row, skr_dtype stored, skr_dtype dtype, int random_count = 3000);

  /// Writes the results between guards in wrapped memory, and checks both.
  testing::AssertionResult holds_in(Arrangement arrangement) const;
  /// Checks the new array that skr_apply makes.
  testing::AssertionResult holds_lazily() const;

 private:
  void add(Number a, Number b = 0, Number c = 0);
  void add_edges();
  void add_powers(int count, Random& random);
  skr_dtype stored_type(size_t operand) const;
  int ulps_allowed(skr_device device, size_t element) const;
  testing::AssertionResult compare(const Numbers& results, skr_device device) const;

  const OpCase& row_;
  skr_dtype stored_;
  skr_dtype dtype_;
  std::vector<Numbers> operands_;
  Numbers expected_;
};

}  // namespace test
