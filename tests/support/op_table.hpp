// What each elementwise operation should give, and how closely. docs/operations.md says the same.
#pragma once

#include "support/numbers.hpp"

namespace test {

/// The most steps that a float result may be from the correctly rounded one.
struct Accuracy {
  int cpu = 0;
  int cuda_f32 = 0;
  int cuda_f64 = 0;
};

struct OpCase {
  using RealBody = Number (*)(Number a, Number b, Number c);
  using IntegerBody = __int128_t (*)(__int128_t a, __int128_t b, int bits);

  skr_op op;
  const char* name;
  int32_t arity;
  uint64_t dtypes;  ///< as in skr_op_info
  bool gives_bool;
  RealBody body;
  IntegerBody integer_body = nullptr;  ///< takes over for bools and integers; its result wraps
  Accuracy accuracy = {};

  bool accepts(skr_dtype dtype) const { return (dtypes >> dtype & 1) != 0; }
  bool is_exact(skr_dtype dtype) const { return !is_float(dtype) || accuracy.cpu == 0; }
  skr_dtype operand_type(int32_t operand, skr_dtype dtype) const {
    return op == SKR_OP_SELECT && operand == 0 ? SKR_BOOL : dtype;
  }
  skr_dtype result_type(skr_dtype dtype) const { return gives_bool ? SKR_BOOL : dtype; }
  Number expected(skr_dtype dtype, Number a, Number b, Number c) const;
};

/// In the order of skr_op, up to SKR_OP_COMPLEX, whose result no Number can hold.
const std::vector<OpCase>& op_cases();

}  // namespace test
