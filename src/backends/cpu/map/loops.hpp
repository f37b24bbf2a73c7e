#pragma once

#include <type_traits>

#include "plan/expression.hpp"

namespace skr::cpu {

/// One step over `count` contiguous elements. `out` may be one of the inputs but may not otherwise
/// overlap them. Inputs beyond the step's arity are ignored.
using Loop = void (*)(void* out, const void* a, const void* b, const void* c, int64_t count);

/// Loops over bool don't vectorise, so it travels as a byte.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

/// The best loop on this CPU for a Cast or an Apply step.
Loop find_loop(const Step& step);

/// A quicker loop for a step with a scalar operand, or null. It reads only that one's first value.
Loop find_scalar_loop(const Step& step, const Expression& expression);

Loop find_cast_loop(DType to, DType from);

/// The loop for an op that works in a complex type.
Loop find_complex_loop(Op op, DType type);
/// The same for the ops that call the math library, and null for the others.
Loop find_complex_math_loop(Op op, DType type);

/// The SLEEF loop for `op`, or null where there is none and its portable body is used.
Loop find_math_loop(Op op, DType type);

/// The instruction set in use, such as "AVX2".
const char* simd_target();

}  // namespace skr::cpu
