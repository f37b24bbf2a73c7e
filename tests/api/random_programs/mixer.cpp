#include "api/random_programs/mixer.hpp"

namespace test {
namespace {

/// Values that still vary once they are cast to `dtype`.
Name fit_for(skr_dtype dtype, const Name& term) {
  if (term.dtype == SKR_BOOL || (is_float(term.dtype) && is_float(dtype))) {
    return term;
  }
  if (is_float(term.dtype)) {
    const Name digits = compute(SKR_OP_MULTIPLY, term, 1001);
    return dtype == SKR_BOOL ? fit_for(dtype, compute(SKR_OP_COPY, SKR_I32, {digits})) : digits;
  }
  return dtype == SKR_BOOL || is_float(dtype)
             ? compute(SKR_OP_BIT_AND, term, dtype == SKR_BOOL ? 1 : 3)
             : term;
}

}  // namespace

Name Mixer::mixed(const Name& total, const Name& other) {
  const skr_dtype dtype = total.dtype;
  Name term = fit_for(dtype, other);
  if (dtype == SKR_BOOL) {
    return compute(SKR_OP_BIT_XOR, total, term);
  }
  if (!is_float(dtype)) {
    return compute(one_of<skr_op>({SKR_OP_ADD, SKR_OP_SUBTRACT, SKR_OP_BIT_XOR}), total, term);
  }
  if (term.dtype == SKR_BOOL && chance(2)) {
    return compute(SKR_OP_SELECT, dtype, {term, total, compute(SKR_OP_MULTIPLY, total, -0.9)});
  }
  if (nonlinear_ && chance(4)) {
    term = compute(chance(3) ? SKR_OP_MAXIMUM : SKR_OP_MULTIPLY, dtype, {term, total});
  } else if (chance(2)) {
    term =
        compute(SKR_OP_MULTIPLY, dtype, {term, scalar(*total.program, one_of({0.3, -0.7, 0.11}))});
  }
  return compute(chance(3) ? SKR_OP_SUBTRACT : SKR_OP_ADD, total, term);
}

Name Mixer::bounded(const Name& total) {
  if (!is_float(total.dtype)) {
    return total.dtype == SKR_BOOL ? compute(SKR_OP_BIT_NOT, total)
                                   : compute(SKR_OP_BIT_XOR, total.dtype,
                                             {compute(SKR_OP_MULTIPLY, total, 3),
                                              compute(SKR_OP_SHIFT_RIGHT, total, 2)});
  }
  Name scaled = compute(SKR_OP_MULTIPLY, total, nonlinear_ ? 1.7 : 0.6);
  if (!nonlinear_) {
    return scaled;
  }
  return chance(4) ? compute(SKR_OP_SIN, scaled)
                   : compute(SKR_OP_SUBTRACT, scaled, compute(SKR_OP_RINT, scaled));
}

}  // namespace test
