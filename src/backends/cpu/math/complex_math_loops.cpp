// The elementary functions of complex numbers. The commonest take a block's parts apart for the
// real vector loops, and leave to the portable bodies only the elements that are special.
#include <algorithm>
#include <array>
#include <cstring>

#include "backends/cpu/map/loops.hpp"
#include "plan/portable/complex_bodies.hpp"

namespace skr::cpu {
namespace {

template <class T>
class PartBlock {
 public:
  static constexpr int64_t capacity = 256;
  using Row = std::array<T, capacity>;

  PartBlock(const Complex<T>* numbers, int64_t length) : count(length) {
    for (int64_t i = 0; i < count; ++i) {
      re[i] = numbers[i].re;
      im[i] = numbers[i].im;
    }
  }

  void apply(Op op, T* out, const Row& a, const Row& b) const {
    find_loop({.op = op, .working = dtype_of<T>()})(out, a.data(), b.data(), nullptr, count);
  }

  /// Calls `use(block, its first result)` on each block of the numbers.
  template <class Result, class Use>
  static void for_each(void* out, const void* numbers, int64_t total, const Use& use) {
    for (int64_t done = 0; done < total; done += capacity) {
      use(PartBlock(static_cast<const Complex<T>*>(numbers) + done,
                    std::min(capacity, total - done)),
          static_cast<Result*>(out) + done);
    }
  }

  const int64_t count;
  Row re;
  Row im;
};

template <class T>
void angle_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, int64_t count) {
  PartBlock<T>::template for_each<T>(out, a, count, [](const PartBlock<T>& z, T* angles) {
    z.apply(Op::atan2, angles, z.im, z.re);
  });
}

template <class T>
void exp_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, int64_t count) {
  PartBlock<T>::template for_each<Complex<T>>(
      out, a, count, [](const PartBlock<T>& z, Complex<T>* results) {
        typename PartBlock<T>::Row sizes;
        typename PartBlock<T>::Row cosines;
        typename PartBlock<T>::Row sines;
        z.apply(Op::exp, sizes.data(), z.re, z.re);
        z.apply(Op::cos, cosines.data(), z.im, z.im);
        z.apply(Op::sin, sines.data(), z.im, z.im);
        for (int64_t i = 0; i < z.count; ++i) {
          const bool is_plain = fabs(z.re[i]) < portable::largest_exponent<T>;
          results[i] = is_plain ? Complex<T>{cosines[i], sines[i]} * sizes[i]
                                : portable::op_exp(Complex<T>{z.re[i], z.im[i]});
        }
      });
}

template <class T>
void log_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, int64_t count) {
  PartBlock<T>::template for_each<Complex<T>>(
      out, a, count, [](const PartBlock<T>& z, Complex<T>* results) {
        typename PartBlock<T>::Row excesses{};
        typename PartBlock<T>::Row angles;
        // By how much the square of the magnitude passes 1, or else its inverse does.
        const auto square_of = [&](int64_t i) { return z.re[i] * z.re[i] + z.im[i] * z.im[i]; };
        for (int64_t i = 0; i < z.count; ++i) {
          const T larger = std::max(fabs(z.re[i]), fabs(z.im[i]));
          const T smaller = std::min(fabs(z.re[i]), fabs(z.im[i]));
          excesses[i] =
              fabs((larger - 1) * (larger + 1) + smaller * smaller) / std::min<T>(square_of(i), 1);
        }
        z.apply(Op::log1p, excesses.data(), excesses, excesses);
        z.apply(Op::atan2, angles.data(), z.im, z.re);
        for (int64_t i = 0; i < z.count; ++i) {
          const Complex<T> given{z.re[i], z.im[i]};
          const T larger = portable::larger_part(given);
          const T smaller = larger == fabs(given.re) ? given.im : given.re;
          const T square = square_of(i);
          const T excess = (larger - 1) * (larger + 1) + smaller * smaller;
          results[i] = square < portable::huge<T> && square > 1 / portable::huge<T>
                           ? Complex<T>{copysign(excesses[i] / 2, excess), angles[i]}
                           : portable::op_log(given);
        }
      });
}

template <class T, Complex<T> (*body)(Complex<T>)>
void function_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/, int64_t count) {
  const auto* from = static_cast<const Complex<T>*>(a);
  std::transform(from, from + count, static_cast<Complex<T>*>(out), body);
}

/// The products of portable::power for a whole exponent above 2, a block at a time.
template <class T>
void whole_powers(Complex<T>* out, const Complex<T>* bases, int exponent, int64_t count) {
  using Wide = std::array<portable::cf64, PartBlock<T>::capacity>;
  const Loop multiply = find_complex_loop(Op::multiply, DType::CF64);
  Wide factors;
  Wide products;
  std::transform(bases, bases + count, factors.begin(), portable::cast<portable::cf64, Complex<T>>);
  for (int bits = exponent, taken = 0; bits != 0; bits >>= 1) {
    if ((bits & 1) != 0 && taken++ == 0) {
      std::copy_n(factors.begin(), count, products.begin());
    } else if ((bits & 1) != 0) {
      multiply(products.data(), products.data(), factors.data(), nullptr, count);
    }
    multiply(factors.data(), factors.data(), factors.data(), nullptr, bits > 1 ? count : 0);
  }
  for (int64_t i = 0; i < count; ++i) {
    out[i] = portable::op_isfinite(products[i])
                 ? portable::cast<Complex<T>>(products[i])
                 : portable::op_pow(bases[i], Complex<T>{static_cast<T>(exponent), 0});
  }
}

template <class T>
void pow_loop(void* out, const void* a, const void* b, const void* /*c*/, int64_t total) {
  for (int64_t done = 0; done < total; done += PartBlock<T>::capacity) {
    const int64_t count = std::min(PartBlock<T>::capacity, total - done);
    const auto* bases = static_cast<const Complex<T>*>(a) + done;
    const auto* exponents = static_cast<const Complex<T>*>(b) + done;
    auto* results = static_cast<Complex<T>*>(out) + done;
    const auto [re, im] = exponents[0];
    if (im == 0 && re > 2 && re <= portable::most_factors && re == trunc(re) &&
        std::memcmp(exponents, exponents + 1, (count - 1) * sizeof *exponents) == 0) {
      whole_powers(results, bases, static_cast<int>(re), count);
    } else {
      std::transform(bases, bases + count, exponents, results,
                     [](Complex<T> z, Complex<T> w) { return portable::op_pow(z, w); });
    }
  }
}

// clang-format off
#define SKR_FUNCTIONS(X)                                                                    \
  X(sqrt) X(cbrt) X(exp2) X(exp10) X(expm1) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan)  \
  X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)
#define SKR_ROW(name) \
  template <class T> Complex<T> complex_##name(Complex<T> z) { return portable::op_##name(z); }
SKR_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
// clang-format on

}  // namespace

Loop find_complex_math_loop(Op op, DType type) {
  return with_float(real_of(type), [=]<class T>(T) -> Loop {
    switch (op) {
      case Op::angle: return angle_loop<T>;
      case Op::exp: return exp_loop<T>;
      case Op::log: return log_loop<T>;
      case Op::pow: return pow_loop<T>;
#define SKR_ROW(name) \
  case Op::name: return function_loop<T, complex_##name<T>>;
          SKR_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
      default: return nullptr;
    }
  });
}
#undef SKR_FUNCTIONS

}  // namespace skr::cpu
