#pragma once

#include "backends/cpu/map/interpreter.hpp"
#include "plan/fft_plan.hpp"

namespace skr::cpu {

/// Runs the formula before or after a transform on some of its rows, which lie densely in a buffer.
/// Each thread makes its own.
class RowFormula {
 public:
  enum class Role : uint8_t { Producer, Consumer };

  RowFormula(const FftPlan& plan, Role role);

  /// A producer fills `buffer`, and a consumer reads it. Long rows take other threads if they are
  /// free.
  void run(int64_t first_row, int64_t rows, std::byte* buffer);

 private:
  /// These count the formula's positions in row-major order. `buffer` is where position 0 would be.
  void run_range(int64_t begin, int64_t end, std::byte* buffer);

  const FftPlan& plan_;
  const Role role_;
  const int64_t element_bytes_;
  /// A producer's ends with a store to the buffer.
  Expression expression_;
  const int64_t capacity_;
  Interpreter interpreter_;
};

}  // namespace skr::cpu
