// Plain loops over the portable bodies, compiled once for each SIMD target. The compiler vectorises
// them, and Highway picks the target at run time.
#include "backends/cpu/map/loops.hpp"

#include <algorithm>
#include <limits>

#include "backends/cpu/simd_targets.hpp"
#include "plan/portable/op_bodies.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/map/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

template <Op op, class A, class T>
HWY_INLINE auto body(A a, [[maybe_unused]] T b, [[maybe_unused]] T c) {
#define SKR_CALL_1(name) portable::op_##name<T>(a)
#define SKR_CALL_2(name) portable::op_##name<T>(a, b)
#define SKR_CALL_3(name) portable::op_##name<T>(a, b, c)
#define SKR_ROW(constant, name, arity, ...) \
  if constexpr (op == Op::name) {           \
    return SKR_CALL_##arity(name);          \
  }
  SKR_ALL_OPS(SKR_ROW)
#undef SKR_ROW
}

template <Op op, class T>
HWY_NOINLINE void apply_loop(void* out, const void* a, const void* b, const void* c,
                             int64_t count) {
  using A = portable::Choose<op == Op::select, uint8_t, T>;
  using Result = Stored<decltype(body<op>(A(), T(), T()))>;
  constexpr size_t arity = info_of(op).arity;
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    static_cast<Result*>(out)[i] =
        body<op>(static_cast<const A*>(a)[i], arity > 1 ? static_cast<const T*>(b)[i] : T(),
                 arity > 2 ? static_cast<const T*>(c)[i] : T());
  }
}

/// In one loop, the two comparisons would become branches.
template <class T>
void clip_loop(void* out, const void* a, const void* b, const void* c, int64_t count) {
  std::array<T, 1024 / sizeof(T)> raised;
  for (int64_t done = 0, length = 0; done < count; done += length) {
    length = std::min<int64_t>(raised.size(), count - done);
    apply_loop<Op::maximum, T>(raised.data(), static_cast<const T*>(a) + done,
                               static_cast<const T*>(b) + done, nullptr, length);
    apply_loop<Op::minimum, T>(static_cast<T*>(out) + done, raised.data(),
                               static_cast<const T*>(c) + done, nullptr, length);
  }
}

/// For integers that fit i32. Their quotient in f64 has the right whole part, and vectorises.
template <Op op, class T>
void quotient_loop(void* out, const void* a, const void* b, const void* /*c*/, int64_t count) {
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    const T x = static_cast<const T*>(a)[i];
    const T y = static_cast<const T*>(b)[i];
    const int is_zero = y == 0;
    const int is_minus_one = portable::has_sign<T> && y == T(-1);
    const int divisor = y + is_zero + 2 * is_minus_one;
    const int quotient = static_cast<int>(static_cast<double>(x) / divisor);
    static_cast<T*>(out)[i] =
        T(op == Op::divide ? portable::op_multiply(quotient, 1 - is_zero - 2 * is_minus_one)
                           : x - quotient * divisor);
  }
}

void not_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    static_cast<uint8_t*>(out)[i] = static_cast<const uint8_t*>(a)[i] ^ 1U;
  }
}

template <Op op, size_t type>
constexpr Loop apply_loop_for() {
  if constexpr (op == Op::copy || is_complex(static_cast<DType>(type)) ||
                !contains(info_of(op).types, static_cast<DType>(type))) {
    return nullptr;
  } else if constexpr (op == Op::bit_not && static_cast<DType>(type) == DType::Bool) {
    return not_loop;
  } else if constexpr (op == Op::clip) {
    return clip_loop<TypeAt<type>>;
  } else if constexpr ((op == Op::divide || op == Op::remainder) &&
                       is_integer(static_cast<DType>(type)) &&
                       std::numeric_limits<TypeAt<type>>::digits < 32) {
    return quotient_loop<op, TypeAt<type>>;
  } else {
    return apply_loop<op, Stored<TypeAt<type>>>;
  }
}

template <size_t... cell>
constexpr auto apply_loops(std::index_sequence<cell...> /*cells*/) {
  return std::array{apply_loop_for<static_cast<Op>(cell / dtype_count), cell % dtype_count>()...};
}

Loop plain_loop(const Step& step) {
  static constexpr auto applies =
      apply_loops(std::make_index_sequence<op_table.size() * dtype_count>());
  return applies[static_cast<size_t>(step.op) * dtype_count + static_cast<size_t>(step.working)];
}

const char* target_name() {
  if constexpr (HWY_TARGET == HWY_AVX3) {
    return "AVX-512";
  }
  return HWY_TARGET == HWY_AVX2 ? "AVX2" : "SSE2";
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(plain_loop);
HWY_EXPORT(target_name);

Loop find_loop(const Step& step) {
  if (step.kind == Step::Kind::Cast) {
    return find_cast_loop(step.type, step.working);
  }
  if (is_complex(step.working)) {
    return find_complex_loop(step.op, step.working);
  }
  const Loop math = find_math_loop(step.op, step.working);
  return math != nullptr ? math : HWY_DYNAMIC_DISPATCH(plain_loop)(step);
}

const char* simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace skr::cpu
#endif
