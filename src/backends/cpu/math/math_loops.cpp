// The C math library's functions, a vector at a time through SLEEF.
#include <algorithm>
#include <cstring>
#include <limits>
#include <numbers>

#include "backends/cpu/map/loops.hpp"
#include "backends/cpu/math/erfc_table.hpp"
#include "backends/cpu/math/sleef_calls.hpp"
#include "backends/cpu/simd_targets.hpp"
#include "plan/portable/op_bodies.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/math/math_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#undef SKR_SLEEF
#if HWY_TARGET == HWY_AVX3
#define SKR_SLEEF sleef_avx512
#elif HWY_TARGET == HWY_AVX2
#define SKR_SLEEF sleef_avx2
#elif HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
#error "Highway can choose a SIMD target that has no vector math"
#endif

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

#ifdef SKR_SLEEF
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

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

// The C library's hyperbolic functions are within one unit only by way of a wider type.
#define SKR_SCALAR_1(name) T(name##l(a))
#define SKR_SCALAR_2(name) portable::op_##name(a, b)
#define SKR_ROW(name, arity, accuracy, mask)                                         \
  template <class T>                                                                 \
  struct Function_##name {                                                           \
    static constexpr bool binary = (arity) == 2;                                     \
    static auto doubts([[maybe_unused]] Vector<T> x, [[maybe_unused]] Vector<T> y) { \
      return mask;                                                                   \
    }                                                                                \
    static void vectors(T* out, const T* a, const T* b, size_t count) {              \
      SKR_SLEEF::name(out, a, b, count);                                             \
    }                                                                                \
    static T scalar(T a, [[maybe_unused]] T b) { return SKR_SCALAR_##arity(name); }  \
  };
SKR_SLEEF_FUNCTIONS(SKR_ROW)
#undef SKR_ROW

/// erfc(a) is `high + low`, for `a` from 0 to the table's end.
struct Complement {
  Vector<double> high;
  Vector<double> low;
};

/// From the table's nearest point r, by `terms` of the series for the integral of
/// exp(-2 r t - t^2) as far as a - r.
template <int terms>
HWY_INLINE Complement complement(const ErfcTable& table, Vector<double> a) {
  const hn::ScalableTag<double> d;
  const hn::RebindToSigned<decltype(d)> whole;
  const auto rounder = hn::Set(d, 0x1p52 / ErfcTable::points_per_unit);
  const auto point = (a + rounder) - rounder;
  const auto index = hn::BitCast(whole, a + rounder) - hn::BitCast(whole, rounder);
  const auto step = a - point;
  const auto twice_back = step * hn::Set(d, -2);
  const auto near = twice_back * point;
  const auto far = twice_back * step;
  auto before = hn::Set(d, 1);
  auto term = near;
  auto sum = term * hn::Set(d, 0.5);
#pragma GCC unroll 16
  for (int k = 2; k < terms; ++k) {
    const auto next = hn::MulAdd(near, term, far * before) * hn::Set(d, 1.0 / k);
    before = term;
    term = next;
    sum = hn::MulAdd(term, hn::Set(d, 1.0 / (k + 1)), sum);
  }
  return {hn::GatherIndex(d, table.high.data(), index),
          hn::NegMulAdd(hn::GatherIndex(d, table.slope.data(), index), hn::MulAdd(step, sum, step),
                        hn::GatherIndex(d, table.low.data(), index))};
}

/// `minuend` less the complement, with one rounding that matters.
HWY_INLINE Vector<double> taken_from(double minuend, const Complement& value) {
  const auto whole = hn::Set(hn::ScalableTag<double>(), minuend);
  const auto rough = whole - value.high;
  return rough + (((whole - rough) - value.high) - value.low);
}

// SLEEF's f64 error functions take four times as long as these two.
struct TabledErf : Function_erf<double> {
  /// erf(x) / x - 1, in powers of x^2.
  static constexpr auto taylor = [] {
    std::array<double, 10> coefficients{};
    long double term = 2 * std::numbers::inv_sqrtpi_v<long double>;
    for (int n = 0; n < 10; term /= -++n) {
      coefficients[n] = static_cast<double>(term / (2 * n + 1) - (n == 0 ? 1 : 0));
    }
    return coefficients;
  }();

  static void vectors(double* out, const double* a, const double* /*b*/, size_t count) {
    const hn::ScalableTag<double> d;
    const ErfcTable& table = erfc_table();
    const auto flat = hn::Set(d, 6);
    for (size_t i = 0; i < count; i += hn::Lanes(d)) {
      const auto x = hn::LoadU(d, a + i);
      const auto size = hn::Abs(x);
      const auto tabled =
          taken_from(1, complement<7>(table, hn::IfThenElse(size < flat, size, flat)));
      auto series = hn::Set(d, taylor.back());
      for (size_t n = taylor.size() - 1; n-- > 0;) {
        series = hn::MulAdd(series, x * x, hn::Set(d, taylor[n]));
      }
      hn::StoreU(hn::IfThenElse(size >= hn::Set(d, 0.25), hn::CopySign(tabled, x),
                                hn::MulAdd(x, series, x)),
                 d, out + i);
    }
  }
};

struct TabledErfc : Function_erfc<double> {
  static constexpr double vanishes = 28;

  static double scalar(double a, double /*b*/) {
    std::array<double, hn::MaxLanes(hn::ScalableTag<double>())> lanes{a};
    Function_erfc::vectors(lanes.data(), lanes.data(), lanes.data(), lanes.size());
    return lanes[0];
  }

  static auto doubts(Vector<double> x, Vector<double> /*y*/) {
    const hn::ScalableTag<double> d;
    return hn::Or(hn::IsNaN(x), hn::And(x > hn::Set(d, ErfcTable::last), x < hn::Set(d, vanishes)));
  }

  static void vectors(double* out, const double* a, const double* /*b*/, size_t count) {
    const hn::ScalableTag<double> d;
    const ErfcTable& table = erfc_table();
    const auto last = hn::Set(d, ErfcTable::last);
    for (size_t i = 0; i < count; i += hn::Lanes(d)) {
      const auto x = hn::LoadU(d, a + i);
      // Beyond the table any point of it will do, if the value there is far below an ulp of 2.
      const Complement value =
          complement<12>(table, hn::IfThenElse(hn::Abs(x) <= last, hn::Abs(x), hn::Set(d, 7)));
      const auto positive = hn::IfThenElseZero(x <= last, value.high + value.low);
      hn::StoreU(hn::IfThenElse(x < hn::Zero(d), taken_from(2, value), positive), d, out + i);
    }
  }
};

/// `count` is a multiple of the lanes, and `out` may be an operand.
template <class Function, class T>
void whole_vectors(T* out, const T* a, const T* b, size_t count) {
  const hn::ScalableTag<T> d;
  constexpr size_t lanes = hn::MaxLanes(d);
  HWY_ALIGN std::array<T, 32 * lanes> results;
  for (size_t start = 0; start < count; start += results.size()) {
    const size_t length = std::min(results.size(), count - start);
    Function::vectors(results.data(), a + start, b + start, length);
    for (size_t at = start; at < start + length; at += lanes) {
      T* const result = &results[at - start];
      const auto doubts = Function::doubts(hn::LoadU(d, a + at), hn::Load(d, result));
      if (!hn::AllFalse(d, doubts)) [[unlikely]] {
        std::array<uint8_t, 8> doubted{};
        hn::StoreMaskBits(d, doubts, doubted.data());
        for (size_t i = 0; i < lanes; ++i) {
          if ((doubted[i / 8] >> i % 8 & 1) != 0) {
            result[i] = Function::scalar(a[at + i], b[at + i]);
          }
        }
      }
      hn::StoreU(hn::Load(d, result), d, out + at);
    }
  }
}

template <class Function, class T>
void math_loop(void* result, const void* first, const void* second, const void* /*c*/, int64_t n) {
  constexpr size_t lanes = hn::MaxLanes(hn::ScalableTag<T>());
  auto* out = static_cast<T*>(result);
  const auto* a = static_cast<const T*>(first);
  const auto* b = static_cast<const T*>(Function::binary ? second : first);
  const auto count = static_cast<size_t>(n);
  const size_t i = count / lanes * lanes;
  whole_vectors<Function>(out, a, b, i);
  if (i < count) {
    std::array<T, lanes> last_a{};
    std::array<T, lanes> last_b{};
    std::memcpy(last_a.data(), a + i, (count - i) * sizeof(T));
    std::memcpy(last_b.data(), b + i, (count - i) * sizeof(T));
    whole_vectors<Function>(last_a.data(), last_a.data(), last_b.data(), lanes);
    std::memcpy(out + i, last_a.data(), (count - i) * sizeof(T));
  }
}

/// Exponents of 1/2 and -1 are taken as a root and a reciprocal, which are quick and correctly
/// rounded. That goes by each element's own exponent, so it can't depend on fusion.
template <class T>
void power_loop(void* result, const void* first, const void* second, const void* c, int64_t count) {
  auto* out = static_cast<T*>(result);
  const auto* a = static_cast<const T*>(first);
  const auto* b = static_cast<const T*>(second);
  const auto root = [](T x) { return x == portable::smallest<T>() ? -x : sqrt(x) + 0; };
  std::array<T, 256> powers{};
  for (int64_t done = 0, length = 0; done < count; done += length) {
    length = std::min<int64_t>(powers.size(), count - done);
    int roots = 0;
    int reciprocals = 0;
    for (int64_t i = done; i < done + length; ++i) {
      roots += b[i] == T(0.5) ? 1 : 0;
      reciprocals += b[i] == -1 ? 1 : 0;
    }
    if (roots + reciprocals < length) {
      math_loop<Function_pow<T>, T>(powers.data(), a + done, b + done, c, length);
    }
    if (roots > 0) {
      for (int64_t i = 0; i < length; ++i) {
        const T value = root(a[done + i]);
        powers[i] = b[done + i] == T(0.5) ? value : powers[i];
      }
    }
    if (reciprocals > 0) {
      for (int64_t i = 0; i < length; ++i) {
        const T value = 1 / a[done + i];
        powers[i] = b[done + i] == -1 ? value : powers[i];
      }
    }
    std::copy_n(powers.data(), length, out + done);
  }
}

Loop sleef_loop(Op op, DType type) {
  if (op == Op::pow) {
    return with_float(type, []<class T>(T) -> Loop { return power_loop<T>; });
  }
  if (type == DType::F64 && (op == Op::erf || op == Op::erfc)) {
    return op == Op::erf ? math_loop<TabledErf, double> : math_loop<TabledErfc, double>;
  }
  switch (op) {
#define SKR_ROW(name, ...) \
  case Op::name:           \
    return with_float(type, []<class T>(T) -> Loop { return math_loop<Function_##name<T>, T>; });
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
