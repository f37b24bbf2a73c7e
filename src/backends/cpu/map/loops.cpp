// Plain loops over the portable bodies, compiled once for each SIMD target. The compiler vectorises
// them, and Highway picks the target at run time.
#include "backends/cpu/map/loops.hpp"

#include "backends/cpu/simd_targets.hpp"
#include "plan/portable/op_bodies.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/map/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

/// Loops over bool don't vectorise, so it travels as a byte.
template <class T>
using Stored = portable::Choose<portable::same<T, bool>, uint8_t, T>;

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
void apply_loop(void* out, const void* a, const void* b, const void* c, int64_t count) {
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

void not_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    static_cast<uint8_t*>(out)[i] = static_cast<const uint8_t*>(a)[i] ^ 1U;
  }
}

template <class To, class From>
void cast_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, int64_t count) {
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    static_cast<Stored<To>*>(out)[i] = portable::cast<To>(static_cast<const From*>(a)[i]);
  }
}

template <Op op, size_t type>
constexpr Loop apply_loop_for() {
  if constexpr (op == Op::copy || !contains(info_of(op).types, static_cast<DType>(type))) {
    return nullptr;
  } else if constexpr (op == Op::bit_not && static_cast<DType>(type) == DType::Bool) {
    return not_loop;
  } else {
    return apply_loop<op, Stored<TypeAt<type>>>;
  }
}

template <size_t... cell>
constexpr auto apply_loops(std::index_sequence<cell...> /*cells*/) {
  return std::array{apply_loop_for<static_cast<Op>(cell / dtype_count), cell % dtype_count>()...};
}

template <size_t... cell>
constexpr auto cast_loops(std::index_sequence<cell...> /*cells*/) {
  return std::array<Loop, sizeof...(cell)>{
      cast_loop<TypeAt<cell / dtype_count>, Stored<TypeAt<cell % dtype_count>>>...};
}

Loop plain_loop(const Step& step) {
  static constexpr auto applies =
      apply_loops(std::make_index_sequence<op_table.size() * dtype_count>());
  static constexpr auto casts = cast_loops(std::make_index_sequence<dtype_count * dtype_count>());
  const auto working = static_cast<size_t>(step.working);
  return step.kind == Step::Kind::Cast
             ? casts[static_cast<size_t>(step.type) * dtype_count + working]
             : applies[static_cast<size_t>(step.op) * dtype_count + working];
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
  const Loop math =
      step.kind == Step::Kind::Apply ? find_math_loop(step.op, step.working) : nullptr;
  return math != nullptr ? math : HWY_DYNAMIC_DISPATCH(plain_loop)(step);
}

const char* simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace skr::cpu
#endif
