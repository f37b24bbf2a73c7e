// The functions of a complex number, against the C library's in long double.
#include <complex>
#include <limits>
#include <random>

#include "support/cpp_checks.hpp"

namespace {

using Exact = std::complex<long double>;
using skerry::Array;

template <class T>
class ComplexFunctions : public testing::Test {
 protected:
  using Number = std::complex<T>;
  using Limits = std::numeric_limits<T>;
  static constexpr T infinity = Limits::infinity();

  /// Every pair of zeros, branch points, thresholds and ends of the range, and then random points.
  static std::vector<Number> points() {
    const T ulp = Limits::epsilon();
    std::vector<T> parts{Limits::quiet_NaN()};
    for (const T part : {T(0),
                         Limits::denorm_min(),
                         Limits::min(),
                         T(1e-25),
                         ulp,
                         T(1e-3),
                         T(0.4),
                         T(0.6),
                         T(0.8),
                         1 - ulp / 2,
                         T(1),
                         1 + ulp,
                         T(1.25),
                         T(2),
                         T(3),
                         T(19),
                         T(25),
                         T(89),
                         T(100),
                         T(710),
                         T(1400),
                         T(1e4),
                         T(1e9),
                         T(1e25),
                         Limits::max() / 3,
                         Limits::max(),
                         infinity}) {
      parts.insert(parts.end(), {part, -part});
    }
    std::vector<Number> all;
    for (const T re : parts) {
      for (const T im : parts) {
        all.emplace_back(re, im);
      }
    }
    std::mt19937 random(1);
    std::normal_distribution<T> normal(0, 2);
    for (int i = 0; i < 500; ++i) {
      all.push_back({normal(random), normal(random)});
      all.push_back(std::polar(T(1), normal(random)));
    }
    return all;
  }

  static bool is_finite(Number z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

  /// Each part must be within `steps` epsilons of the magnitude, and with `signs` have its sign.
  static testing::AssertionResult agrees(Number found, Exact exact, double steps, bool signs) {
    const Number rounded(exact);
    const auto finite_size = [](long double part) {
      return std::isnan(part) ? 0 : std::min<long double>(std::abs(part), Limits::max());
    };
    const long double slack = steps * (Limits::epsilon() * std::hypot(finite_size(exact.real()),
                                                                      finite_size(exact.imag())) +
                                       Limits::denorm_min());
    const auto part_agrees = [&](T part, T wanted) {
      if (std::isnan(wanted) || std::isnan(part)) {
        return std::isnan(part) == std::isnan(wanted);
      }
      const bool is_near = std::isinf(wanted) || std::isinf(part)
                               ? std::abs(part) == std::abs(wanted)
                               : std::abs(static_cast<long double>(part) - wanted) <= slack;
      const bool is_noise = wanted != 0 && std::abs(wanted) <= slack;
      return is_near && (!signs || is_noise || std::signbit(part) == std::signbit(wanted));
    };
    if (part_agrees(found.real(), rounded.real()) && part_agrees(found.imag(), rounded.imag())) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << found << " isn't " << rounded;
  }

  /// `wanted` tells at which points the reference is sound.
  static void expect_function(
      skr_op op, Exact (*reference)(Exact), double steps = 5,
      bool (*wanted)(Number) = [](Number) { return true; }) {
    const std::vector<Number> given = points();
    const auto found = skerry::apply(op, {skerry::upload(given)})
                           .astype(skerry::dtype_of<Number>)
                           .template to_vector<Number>();
    int failures = 0;
    for (size_t i = 0; i < given.size() && failures < 5; ++i) {
      const Number z = given[i];
      if (!wanted(z)) {
        continue;
      }
      const Exact exact = reference(z);
      // C leaves open the signs that come of a NaN, and those of an infinite angle.
      const Exact nearby = reference({z.real() * 0.9L, z.imag() * 0.9L});
      const bool turns = op <= SKR_OP_EXPM1 || (op >= SKR_OP_SIN && op <= SKR_OP_TAN) ||
                         (op >= SKR_OP_SINH && op <= SKR_OP_TANH);
      const bool signs = !std::isnan(std::abs(z.real()) + std::abs(z.imag())) &&
                         !std::isnan(std::abs(nearby.real()) + std::abs(nearby.imag())) &&
                         (is_finite(z) || !turns || op == SKR_OP_SQRT);
      const testing::AssertionResult result = agrees(found[i], exact, steps, signs);
      failures += result ? 0 : 1;
      EXPECT_TRUE(result) << skerry::operations()[op].name << " of " << z;
    }
  }

  static Number of(skr_op op, Number a, Number b) {
    return skerry::apply(op, {skerry::upload(std::vector{a}), skerry::upload(std::vector{b})})
        .template item<Number>();
  }
};

using Parts = testing::Types<float, double>;
TYPED_TEST_SUITE(ComplexFunctions, Parts);

#define EXACTLY(value) [](Exact z) -> Exact { return value; }

TYPED_TEST(ComplexFunctions, HaveTheCutsZerosAndInfinitiesOfC) {
  this->expect_function(SKR_OP_SQRT, EXACTLY(std::sqrt(z)));
  this->expect_function(SKR_OP_EXP, EXACTLY(std::exp(z)), 8);
  this->expect_function(SKR_OP_LOG, EXACTLY(std::log(z)));
  this->expect_function(SKR_OP_SIN, EXACTLY(std::sin(z)), 8);
  this->expect_function(SKR_OP_COS, EXACTLY(std::cos(z)), 8);
  this->expect_function(SKR_OP_TAN, EXACTLY(std::tan(z)), 8);
  this->expect_function(SKR_OP_SINH, EXACTLY(std::sinh(z)), 8);
  this->expect_function(SKR_OP_COSH, EXACTLY(std::cosh(z)), 8);
  this->expect_function(SKR_OP_TANH, EXACTLY(std::tanh(z)), 8);
  this->expect_function(SKR_OP_ASIN, EXACTLY(std::asin(z)));
  this->expect_function(SKR_OP_ACOS, EXACTLY(std::acos(z)));
  this->expect_function(SKR_OP_ATAN, EXACTLY(std::atan(z)));
  this->expect_function(SKR_OP_ASINH, EXACTLY(std::asinh(z)));
  this->expect_function(SKR_OP_ACOSH, EXACTLY(std::acosh(z)));
  this->expect_function(SKR_OP_ATANH, EXACTLY(std::atanh(z)));
}

TYPED_TEST(ComplexFunctions, ThoseThatCLacksFollowFromItsOwn) {
  using Z = std::complex<TypeParam>;
  this->expect_function(SKR_OP_LOG2, EXACTLY(std::log(z) / std::log(2.0L)));
  this->expect_function(SKR_OP_LOG10, EXACTLY(std::log(z) / std::log(10.0L)));
  // The angle's rounding is magnified by its size.
  const auto turns_little = [](Z z) { return std::abs(z.imag()) < 3.5 && !std::isinf(z.real()); };
  this->expect_function(SKR_OP_EXP2, EXACTLY(std::exp(z * std::log(2.0L))), 8, turns_little);
  this->expect_function(SKR_OP_EXP10, EXACTLY(std::exp(z * std::log(10.0L))), 12, turns_little);
  this->expect_function(SKR_OP_CBRT, EXACTLY(std::polar(std::cbrt(std::abs(z)), std::arg(z) / 3)),
                        5, this->is_finite);
  const auto is_modest = [](Z z) { return std::abs(z) < 3.5 && z.real() != 0 && z.imag() != 0; };
  this->expect_function(SKR_OP_EXPM1, EXACTLY(2.0L * std::exp(z / 2.0L) * std::sinh(z / 2.0L)), 8,
                        is_modest);
  this->expect_function(
      SKR_OP_LOG1P,
      EXACTLY(std::abs(z) < 0.5 ? 2.0L * std::atanh(z / (z + 2.0L)) : std::log(z + 1.0L)), 5,
      is_modest);
}

TYPED_TEST(ComplexFunctions, PartsMagnitudeAndAngleAreReal) {
  this->expect_function(SKR_OP_REAL, EXACTLY(z.real()), 0);
  this->expect_function(SKR_OP_IMAG, EXACTLY(z.imag()), 0);
  this->expect_function(SKR_OP_ABS, EXACTLY(std::abs(z)), 1);
  this->expect_function(SKR_OP_ANGLE, EXACTLY(std::arg(z)), 3);
  const Array z = skerry::full({2}, std::complex<TypeParam>(3, -4));
  for (const Array& part : {real(z), imag(z), abs(z), angle(z)}) {
    EXPECT_EQ(part.dtype(), skerry::dtype_of<TypeParam>);
  }
  EXPECT_EQ(abs(z).template get<TypeParam>(0), 5);
}

TYPED_TEST(ComplexFunctions, RoundingAndTestsGoByParts) {
  this->expect_function(SKR_OP_CONJ, EXACTLY(std::conj(z)), 0);
  this->expect_function(SKR_OP_NEGATE, EXACTLY(-z), 0);
  this->expect_function(SKR_OP_FLOOR, EXACTLY(Exact(floorl(z.real()), floorl(z.imag()))), 0);
  this->expect_function(SKR_OP_CEIL, EXACTLY(Exact(ceill(z.real()), ceill(z.imag()))), 0);
  this->expect_function(SKR_OP_TRUNC, EXACTLY(Exact(truncl(z.real()), truncl(z.imag()))), 0);
  this->expect_function(SKR_OP_ROUND, EXACTLY(Exact(roundl(z.real()), roundl(z.imag()))), 0);
  this->expect_function(SKR_OP_RINT, EXACTLY(Exact(rintl(z.real()), rintl(z.imag()))), 0);
  this->expect_function(SKR_OP_ISNAN, EXACTLY(std::isnan(z.real()) || std::isnan(z.imag())), 0);
  this->expect_function(SKR_OP_ISINF, EXACTLY(std::isinf(z.real()) || std::isinf(z.imag())), 0);
  this->expect_function(SKR_OP_ISFINITE, EXACTLY(std::isfinite(std::abs(z))), 0);
  this->expect_function(SKR_OP_SIGN, EXACTLY(std::abs(z) == 0 ? z : z / std::abs(z)), 2,
                        this->is_finite);
}

TYPED_TEST(ComplexFunctions, AQuotientOverflowsOnlyIfItsValueDoes) {
  using Z = std::complex<TypeParam>;
  std::vector<Z> all = this->points();
  std::erase_if(all, [&](Z z) { return !this->is_finite(z); });
  std::mt19937 random(2);
  std::vector<Z> tops;
  std::vector<Z> bottoms;
  while (tops.size() < 30000) {
    if (const Z bottom = all[random() % all.size()]; bottom != Z()) {
      tops.push_back(all[random() % all.size()]);
      bottoms.push_back(bottom);
    }
  }
  const auto found = (skerry::upload(tops) / skerry::upload(bottoms)).template to_vector<Z>();
  for (size_t i = 0; i < tops.size(); ++i) {
    const Exact bottom = bottoms[i];
    const Exact exact = Exact(tops[i]) * std::conj(bottom) / std::norm(bottom);
    if (std::abs(exact) < std::numeric_limits<TypeParam>::max() * 0.99L) {
      ASSERT_TRUE(this->agrees(found[i], exact, 3, false)) << tops[i] << " / " << bottoms[i];
    } else if (std::abs(exact) > std::numeric_limits<TypeParam>::max() * 1.5L) {
      ASSERT_TRUE(std::isinf(std::abs(found[i]))) << tops[i] << " / " << bottoms[i];
    }
  }
  const TypeParam inf = this->infinity;
  EXPECT_EQ(this->of(SKR_OP_DIVIDE, {1, -2}, {0, 0}), Z(inf, -inf));
  EXPECT_EQ(this->of(SKR_OP_DIVIDE, {1, 2}, {inf, inf}), Z(0, 0));
  EXPECT_EQ(this->of(SKR_OP_DIVIDE, {inf, 3}, {2, 0}), Z(inf, 1.5));
}

TYPED_TEST(ComplexFunctions, AProductRoundsEachTermWhereverItLies) {
  using Z = std::complex<TypeParam>;
  const std::vector<Z> all = this->points();
  const std::vector<Z> given(all.end() - 333, all.end());
  const Array z = skerry::upload(given);
  const auto norms = (z * conj(z)).template to_vector<Z>();
  for (size_t i = 0; i < given.size(); ++i) {
    const Z each = given[i];
    ASSERT_EQ(norms[i], Z(each.real() * each.real() + each.imag() * each.imag(), 0)) << i;
  }
}

TYPED_TEST(ComplexFunctions, PowersAreExactWhereProductsAre) {
  using Z = std::complex<TypeParam>;
  EXPECT_EQ(this->of(SKR_OP_POW, {0, 1}, 2), Z(-1));
  EXPECT_EQ(this->of(SKR_OP_POW, {1, 1}, 7), Z(8, -8));
  EXPECT_EQ(this->of(SKR_OP_POW, {1, 1}, -2), Z(0, -0.5));
  EXPECT_EQ(this->of(SKR_OP_POW, -4, 0.5), Z(0, 2));
  EXPECT_EQ(this->of(SKR_OP_POW, 0, 0), Z(1));
  EXPECT_EQ(this->of(SKR_OP_POW, 0, {2.5, 1}), Z(0));
  EXPECT_EQ(this->of(SKR_OP_POW, {1e30F, 1e30F}, -40), Z(0));
  EXPECT_TRUE(std::isinf(std::abs(this->of(SKR_OP_POW, 0, -1))));
  const std::vector<Z> all = this->points();
  const std::vector<Z> bases(all.end() - 300, all.end());
  // An element's bits don't depend on whether its neighbours have its exponent.
  std::vector<Z> mixed(bases.size(), 7);
  mixed[0] = mixed.back() = 1.5;
  const auto alike = pow(skerry::upload(bases), 7).template to_vector<Z>();
  const auto unlike = pow(skerry::upload(bases), skerry::upload(mixed)).template to_vector<Z>();
  EXPECT_TRUE(std::equal(alike.begin() + 1, alike.end() - 1, unlike.begin() + 1));
  for (const Z exponent : {Z(3), Z(-5), Z(2.5), Z(-0.25), Z(0.5, 1), Z(0, -2)}) {
    const auto found = pow(skerry::upload(bases), exponent).template to_vector<Z>();
    for (size_t i = 0; i < bases.size(); ++i) {
      ASSERT_TRUE(this->agrees(found[i], std::pow(Exact(bases[i]), Exact(exponent)), 12, false))
          << bases[i] << " ** " << exponent;
    }
  }
}

}  // namespace
