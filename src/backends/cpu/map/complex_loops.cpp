// Complex arithmetic, compiled once for each SIMD target.
#include "backends/cpu/map/loops.hpp"
#include "backends/cpu/simd_targets.hpp"
#include "plan/portable/complex_bodies.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/map/complex_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

/// Compilers vectorise loads and stores of the parts, but not of the struct.
template <class T>
HWY_INLINE Complex<T> number_at(const void* numbers, int64_t i) {
  return {static_cast<const T*>(numbers)[2 * i], static_cast<const T*>(numbers)[2 * i + 1]};
}

template <class T>
HWY_INLINE void put_number(void* numbers, int64_t i, T value) {
  if constexpr (portable::is_complex<T>) {
    put_number(numbers, 2 * i, value.re);
    put_number(numbers, 2 * i + 1, value.im);
  } else {
    static_cast<Stored<T>*>(numbers)[i] = value;
  }
}

/// A product, a square or a conjugate, of the parts as they lie. A compiler would take them apart
/// and put them back.
template <class T, Op op>
void interleaved_loop(void* out, const void* a, const void* b, const void* /*c*/, int64_t count) {
  b = op == Op::multiply ? b : a;
  int64_t i = 0;
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<T> d;
  const auto real_signs = hn::OddEven(hn::Zero(d), hn::SignBit(d));
  for (constexpr int64_t step = hn::MaxLanes(d) / 2; i + step <= count; i += step) {
    const auto x = hn::LoadU(d, static_cast<const T*>(a) + 2 * i);
    const auto y = hn::LoadU(d, static_cast<const T*>(b) + 2 * i);
    const auto product = hn::Add(hn::Mul(x, hn::DupEven(y)),
                                 hn::Mul(hn::Reverse2(d, x), hn::Xor(hn::DupOdd(y), real_signs)));
    hn::StoreU(op == Op::conj ? hn::Xor(x, hn::Reverse2(d, real_signs)) : product, d,
               static_cast<T*>(out) + 2 * i);
  }
#endif
  for (; i < count; ++i) {
    const Complex<T> z = number_at<T>(a, i);
    put_number(out, i, op == Op::conj ? conj(z) : z * number_at<T>(b, i));
  }
}

#define SKR_LOOP(name, ...)                                                                 \
  template <class T>                                                                        \
  HWY_FLATTEN void complex_##name(void* out, const void* a, [[maybe_unused]] const void* b, \
                                  const void* /*c*/, int64_t count) {                       \
    SKR_INDEPENDENT                                                                         \
    for (int64_t i = 0; i < count; ++i) {                                                   \
      put_number(out, i, portable::op_##name(__VA_ARGS__));                                 \
    }                                                                                       \
  }
// clang-format off
#define SKR_UNARY_OPS(X)                                                                      \
  X(negate) X(abs) X(sign) X(real) X(imag) X(floor) X(ceil) X(trunc)                          \
  X(round) X(rint) X(isnan) X(isinf) X(isfinite)
#define SKR_BINARY_OPS(X) X(add) X(subtract) X(divide) X(equal) X(not_equal)
#define SKR_UNARY(name) SKR_LOOP(name, number_at<T>(a, i))
#define SKR_BINARY(name) SKR_LOOP(name, number_at<T>(a, i), number_at<T>(b, i))
SKR_UNARY_OPS(SKR_UNARY)
SKR_BINARY_OPS(SKR_BINARY)
#undef SKR_BINARY
#undef SKR_UNARY
#undef SKR_LOOP

template <class T>
void complex_select(void* out, const void* a, const void* b, const void* c, int64_t count) {
  // clang-format on
  SKR_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    const bool is_first = static_cast<const uint8_t*>(a)[i] != 0;
    const Complex<T> first = number_at<T>(b, i);
    const Complex<T> second = number_at<T>(c, i);
    put_number(out, i,
               Complex<T>{is_first ? first.re : second.re, is_first ? first.im : second.im});
  }
}

Loop complex_loop_for(Op op, DType type) {
  return with_float(real_of(type), [=]<class T>(T) -> Loop {
    switch (op) {
      case Op::multiply: return interleaved_loop<T, Op::multiply>;
      case Op::square: return interleaved_loop<T, Op::square>;
      case Op::conj:
        return interleaved_loop<T, Op::conj>;
#define SKR_ROW(name) \
  case Op::name: return complex_##name<T>;
        SKR_UNARY_OPS(SKR_ROW)
        SKR_BINARY_OPS(SKR_ROW)
        SKR_ROW(select)
#undef SKR_ROW
      default: fail_for_lack_of_code();
    }
  });
}
#undef SKR_BINARY_OPS
#undef SKR_UNARY_OPS

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(complex_loop_for);

Loop find_complex_loop(Op op, DType type) {
  const Loop math = find_complex_math_loop(op, type);
  return math != nullptr ? math : HWY_DYNAMIC_DISPATCH(complex_loop_for)(op, type);
}

}  // namespace skr::cpu
#endif
