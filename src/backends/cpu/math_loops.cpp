// The C math library's functions, a vector at a time through SLEEF.
//
// These are its "finz" variants. The ordinary ones choose an algorithm by looking at every lane, so
// an element's last bit would depend on its neighbours, and so on how an expression was fused.
#include <cstring>
#include <limits>

#include "backends/cpu/loops.hpp"
#include "backends/cpu/simd_targets.hpp"
#include "plan/portable/op_bodies.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/math_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// X(name, arity, SLEEF's accuracy class, doubts). The doubts are a mask of the lanes, given the
// operand x and SLEEF's result y, that the C library computes again. SLEEF overflows early in some
// functions, and in others halves a subnormal operand and loses it with its sign.
// clang-format off
#define SKR_SLEEF_FUNCTIONS(X)                                                        \
  X(pow, 2, u10, hn::IsInf(y))  X(cbrt, 1, u10, none(x))                              \
  X(hypot, 2, u05, none(x))     X(atan2, 2, u10, none(x))                             \
  X(exp, 1, u10, hn::IsInf(y))  X(exp2, 1, u10, none(x))                              \
  X(exp10, 1, u10, none(x))     X(expm1, 1, u10, hn::IsInf(y))                        \
  X(log, 1, u10, none(x))       X(log2, 1, u10, none(x))                              \
  X(log10, 1, u10, none(x))     X(sin, 1, u10, none(x))                               \
  X(cos, 1, u10, none(x))       X(tan, 1, u10, subnormal(x))                          \
  X(asin, 1, u10, none(x))      X(acos, 1, u10, none(x))                              \
  X(atan, 1, u10, none(x))      X(sinh, 1, u10, beyond(x, 88, 709))                   \
  X(tanh, 1, u10, none(x))      X(cosh, 1, u10, beyond(x, 88, 709))                   \
  X(atanh, 1, u10, none(x))     X(acosh, 1, u10, beyond(x, 1e18, 1e153))              \
  X(erf, 1, u10, none(x))       X(erfc, 1, u15, none(x))                              \
  X(log1p, 1, u10, hn::Or(subnormal(x), beyond(x, 1e37, 1e306)))                      \
  X(asinh, 1, u10, hn::Or(subnormal(x), beyond(x, 1e18, 1e153)))
// clang-format on

#undef SKR_SLEEF_NAME
#if HWY_TARGET == HWY_AVX3
#define SKR_SLEEF_NAME(name, narrow, wide, accuracy) \
  "Sleef_finz_" #name #wide "_" #accuracy "avx512f"
#elif HWY_TARGET == HWY_AVX2
#define SKR_SLEEF_NAME(name, narrow, wide, accuracy) \
  "Sleef_finz_" #name #narrow "_" #accuracy "avx2"
#elif HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
#error "Highway can choose a SIMD target that has no vector math"
#endif

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

#ifdef SKR_SLEEF_NAME
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;
using RawF32 = decltype(Vector<float>().raw);
using RawF64 = decltype(Vector<double>().raw);

template <class V>
HWY_INLINE auto none(V /*x*/) {
  return hn::FirstN(hn::DFromV<V>(), 0);
}

template <class V>
HWY_INLINE auto beyond(V x, double limit_f32, double limit_f64) {
  using T = hn::TFromV<V>;
  return hn::Abs(x) > hn::Set(hn::DFromV<V>(), T(sizeof(T) == 4 ? limit_f32 : limit_f64));
}

template <class V>
HWY_INLINE auto subnormal(V x) {
  const hn::DFromV<V> d;
  const V least_normal = hn::Set(d, std::numeric_limits<hn::TFromV<V>>::min());
  return hn::AndNot(x == hn::Zero(d), hn::Abs(x) < least_normal);
}

// sleef.h declares these only when the whole file is compiled for their instruction set.
#define SKR_LIST_1(first, second) first
#define SKR_LIST_2(first, second) first, second
// The C library's hyperbolic functions are within one unit only by way of a wider type.
#define SKR_SCALAR_1(name) T(name##l(a))
#define SKR_SCALAR_2(name) portable::op_##name(a, b)
#define SKR_ROW(name, arity, accuracy, mask)                                                    \
  [[gnu::visibility("default")]] RawF32 sleef_##name(SKR_LIST_##arity(RawF32, RawF32)) __asm__( \
      SKR_SLEEF_NAME(name, f8, f16, accuracy));                                                 \
  [[gnu::visibility("default")]] RawF64 sleef_##name(SKR_LIST_##arity(RawF64, RawF64)) __asm__( \
      SKR_SLEEF_NAME(name, d4, d8, accuracy));                                                  \
  template <class T>                                                                            \
  struct Function_##name {                                                                      \
    static constexpr bool binary = (arity) == 2;                                                \
    static auto doubts([[maybe_unused]] Vector<T> x, [[maybe_unused]] Vector<T> y) {            \
      return mask;                                                                              \
    }                                                                                           \
    static Vector<T> vector(Vector<T> a, [[maybe_unused]] Vector<T> b) {                        \
      return {sleef_##name(SKR_LIST_##arity(a.raw, b.raw))};                                    \
    }                                                                                           \
    static T scalar(T a, [[maybe_unused]] T b) { return SKR_SCALAR_##arity(name); }             \
  };
SKR_SLEEF_FUNCTIONS(SKR_ROW)
#undef SKR_ROW

template <class Function, class T>
HWY_INLINE void one_vector(T* out, const T* a, const T* b) {
  const hn::ScalableTag<T> d;
  const Vector<T> x = hn::LoadU(d, a);
  Vector<T> result = Function::vector(x, hn::LoadU(d, b));
  const auto doubts = Function::doubts(x, result);
  if (!hn::AllFalse(d, doubts)) [[unlikely]] {
    std::array<T, hn::MaxLanes(d)> lanes;
    std::array<uint8_t, 8> doubted{};
    hn::StoreU(result, d, lanes.data());
    hn::StoreMaskBits(d, doubts, doubted.data());
    for (size_t i = 0; i < lanes.size(); ++i) {
      lanes[i] = (doubted[i / 8] >> i % 8 & 1) != 0 ? Function::scalar(a[i], b[i]) : lanes[i];
    }
    result = hn::LoadU(d, lanes.data());
  }
  hn::StoreU(result, d, out);
}

template <class Function, class T>
void math_loop(void* result, const void* first, const void* second, const void* /*c*/, int64_t n) {
  constexpr size_t lanes = hn::MaxLanes(hn::ScalableTag<T>());
  auto* out = static_cast<T*>(result);
  const auto* a = static_cast<const T*>(first);
  const auto* b = static_cast<const T*>(Function::binary ? second : first);
  const auto count = static_cast<size_t>(n);
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    one_vector<Function>(out + i, a + i, b + i);
  }
  if (i < count) {
    std::array<T, lanes> last_a{};
    std::array<T, lanes> last_b{};
    std::memcpy(last_a.data(), a + i, (count - i) * sizeof(T));
    std::memcpy(last_b.data(), b + i, (count - i) * sizeof(T));
    one_vector<Function>(last_a.data(), last_a.data(), last_b.data());
    std::memcpy(out + i, last_a.data(), (count - i) * sizeof(T));
  }
}

Loop sleef_loop(Op op, DType type) {
  switch (op) {
#define SKR_ROW(name, ...)                                               \
  case Op::name:                                                         \
    return type == DType::F32 ? math_loop<Function_##name<float>, float> \
                              : math_loop<Function_##name<double>, double>;
    SKR_SLEEF_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
    default: return nullptr;
  }
}
#else
Loop sleef_loop(Op /*op*/, DType /*type*/) { return nullptr; }
#endif

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(sleef_loop);

Loop find_math_loop(Op op, DType type) {
  return is_float(type) ? HWY_DYNAMIC_DISPATCH(sleef_loop)(op, type) : nullptr;
}

}  // namespace skr::cpu
#endif
