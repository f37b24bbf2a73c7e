#include <cmath>

#include "support/matrices.hpp"

namespace skerry::linalg {
namespace {

using namespace test;  // NOLINT(google-build-using-namespace)
using skerry::Shape;

FOR_EACH_INEXACT_TYPE(Norms);

double value_of(const Array& number) { return number.astype(DType::f64).item<double>(); }

/// Of each column, in long double, whose range holds every power here.
Stack column_norms(const Stack& a, long double p) {
  Stack norms(a.batch, a.columns, 1);
  for (int64_t column = 0; column < a.count() * a.columns; ++column) {
    long double total = p == -HUGE_VALL ? HUGE_VALL : 0;
    for (int64_t i = 0; i < a.rows; ++i) {
      const long double size = std::abs(a.at(column / a.columns, i, column % a.columns));
      total = p == INFINITY     ? std::max(total, size)
              : p == -HUGE_VALL ? std::min(total, size)
                                : total + (p == 0 ? size != 0 : std::pow(size, p));
    }
    norms.values[static_cast<size_t>(column)] =
        static_cast<double>(p == 0 || std::isinf(p) ? total : std::pow(total, 1 / p));
  }
  return norms;
}

TEST_P(Norms, OfVectorsHaveAnyOrderAtAnyScale) {
  const double huge = type_of_parts(type) == DType::f32 ? 0x1p100 : 0x1p1000;
  for (const double scale : {1.0, huge, 1 / huge}) {
    const Stack a =
        random_stack(type, {2}, 30, 4).times(scale).map([](int64_t i, int64_t j, Entry x) {
          return j == 0 || (j == 1 && i == 3) ? 0 : x;
        });
    for (const double p : {2.0, 1.0, 0.0, 3.0, 0.5, -1.0, -2.5, HUGE_VAL, -HUGE_VAL}) {
      const Array found = p_norm(a.as(type), p, 1);
      const Stack expected = column_norms(a, p);
      EXPECT_EQ(found.dtype(), type_of_parts(type));
      EXPECT_TRUE(agree(stack_of(found, 1), expected, 16 * epsilon * expected.size()))
          << p << " at " << scale;
    }
    const double all = column_norms(stack_of(a.as(type).reshape({240}), 1), 2).size();
    EXPECT_NEAR(value_of(norm(a.as(type))), all, 8 * epsilon * all);
  }
}

TEST_P(Norms, OfMatricesGoAlongAnyTwoAxes) {
  const Stack a = conditioned(type, {3}, 5, 3, 16);
  const Array moved = a.as(type).transpose({2, 0, 1});
  const auto of_order = [&](double order) { return stack_of(p_norm(moved, order, {2, 0}), 1); };
  const auto extremes = [](const Stack& sums, double order) {
    Stack found = column_norms(sums, order * INFINITY);
    return stack_of(found.as(DType::f64).reshape({3}), 1);
  };
  const auto each = [](double value) {
    return Stack({}, 3, 1).map([&](int64_t, int64_t, Entry) { return value; });
  };
  const double bound = 16 * epsilon;
  for (const double sign : {1, -1}) {
    EXPECT_TRUE(agree(of_order(sign), extremes(column_norms(a, 1), sign), bound));
    EXPECT_TRUE(
        agree(of_order(sign * INFINITY), extremes(column_norms(a.transposed(), 1), sign), bound));
  }
  EXPECT_TRUE(agree(of_order(2), each(1), bound));
  EXPECT_TRUE(agree(of_order(-2), each(0.0625), bound));
  EXPECT_TRUE(agree(stack_of(nuclear_norm(moved, {0, -1}), 1), each(1.3125), bound));
  EXPECT_TRUE(agree(stack_of(norm(moved, {0, 2}), 1), each(std::hypot(1, 0.25, 0.0625)), bound));
  EXPECT_EQ(p_norm(moved, 2, Axes{2, 0}.kept()).shape(), (Shape{1, 3, 1}));
  EXPECT_EQ(p_norm(moved, 1, Axes{2, 0}.kept()).shape(), (Shape{1, 3, 1}));
}

TEST(LinalgNorm, IntegersDontWrap) {
  EXPECT_EQ(p_norm(upload(std::vector<int8_t>{-128, -128}), 1).item<double>(), 256);
  EXPECT_EQ(norm(upload(std::vector<int64_t>{int64_t{3} << 60, int64_t{4} << 60})).item<double>(),
            0x5p60);
  EXPECT_EQ(norm(upload(std::vector{-3}).reshape({})).item<double>(), 3);
}

TEST(LinalgNorm, TheEndsOfTheRangeAndNanComeThrough) {
  using Reals = std::vector<double>;
  EXPECT_EQ(value_of(norm(upload(Reals{0x3p-1074, 0x4p-1074}))), 0x5p-1074);
  EXPECT_EQ(value_of(norm(upload(Reals{0x3p1021, 0x4p1021}))), 0x5p1021);
  EXPECT_EQ(
      norm(upload(Reals{0x3p900, 0x4p900, 3, 4, 0, 0}).reshape({3, 2}), 1).to_vector<double>(),
      (Reals{0x5p900, 5, 0}));
  for (const double p : {1.0, 2.0, 3.0, HUGE_VAL}) {
    EXPECT_EQ(value_of(p_norm(upload(Reals{1, -INFINITY}), p)), INFINITY);
    EXPECT_TRUE(std::isnan(value_of(p_norm(upload(Reals{1, NAN}), p))));
  }
}

TEST(LinalgNorm, OfNothingIsZeroButThereIsNoLeast) {
  const Array none = zeros({2, 0}, DType::f64);
  for (const double p : {0.0, 1.0, 2.0, 3.0, HUGE_VAL}) {
    EXPECT_EQ(p_norm(none, p, 1).to_vector<double>(), (std::vector<double>{0, 0}));
  }
  for (const double order : {1.0, 2.0, HUGE_VAL}) {
    EXPECT_EQ(value_of(p_norm(none, order)), 0);
  }
  EXPECT_EQ(value_of(nuclear_norm(none)), 0);
  EXPECT_TRUE(raises([&] { p_norm(none, -INFINITY, 1); }, SKR_ERROR_SHAPE, "no elements"));
}

TEST(LinalgNorm, RefusesAnOrderThatItsAxesDontHave) {
  const Array cube = zeros({2, 2, 2}, DType::f64);
  EXPECT_TRUE(raises([&] { p_norm(cube, 1); }, SKR_ERROR_ARGUMENT, "one axis or two"));
  EXPECT_TRUE(raises([&] { p_norm(cube, 3, {0, 1}); }, SKR_ERROR_ARGUMENT, "no norm of order 3"));
  EXPECT_TRUE(raises([&] { p_norm(cube, NAN, 0); }, SKR_ERROR_ARGUMENT, "NaN"));
  EXPECT_TRUE(raises([&] { nuclear_norm(cube, 0); }, SKR_ERROR_ARGUMENT, "two axes"));
  EXPECT_TRUE(raises([&] { norm(cube, {1, -2}); }, SKR_ERROR_ARGUMENT, "twice"));
  EXPECT_TRUE(raises([&] { norm(cube, 3); }, SKR_ERROR_INDEX));
}

}  // namespace
}  // namespace skerry::linalg
