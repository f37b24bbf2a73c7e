// Square systems and elimination, by their residuals.
#include <cmath>

#include "support/matrices.hpp"

namespace skerry::linalg {
namespace {

using namespace test;  // NOLINT(google-build-using-namespace)
using skerry::Shape;

FOR_EACH_INEXACT_TYPE(Solvers);

testing::AssertionResult solves(const Stack& a, const Array& found, const Stack& b, DType type) {
  const Stack x = stack_of(found);
  EXPECT_EQ(found.dtype(), type);
  return agree(a * x, b, rounding_for(type, a) * (a.size() * x.size() + b.size()));
}

/// With NaN wherever a call that reads this triangle mustn't look.
Stack only(Triangle triangle, const Stack& a, bool has_diagonal = true) {
  return a.map([&](int64_t i, int64_t j, Entry x) {
    return (i == j ? has_diagonal : (i > j) == (triangle == Triangle::lower)) ? x : NAN;
  });
}

TEST_P(Solvers, SolveAndInvertWellAndIllConditionedMatrices) {
  for (const auto& [batch, n, columns] : square_extents()) {
    SCOPED_TRACE((Extents{batch, n, columns}));
    for (const Stack& a :
         {random_stack(type, batch, n, n), conditioned(type, batch, n, n, 0.01 / epsilon)}) {
      for (const int64_t width : {1, 11}) {
        const Stack b = random_stack(type, batch, n, width);
        EXPECT_TRUE(solves(a, solve(a.as(type), b.as(type)), b, type));
      }
      EXPECT_TRUE(solves(a, inv(a.as(type)), identities(batch, n), type));
    }
  }
}

TEST_P(Solvers, TriangularSolvesReadOnlyTheirTriangle) {
  for (const auto& [batch, n] : {std::pair(Shape{3}, 3), {{4}, 20}, {{}, 70}}) {
    const Stack full = random_stack(type, batch, n, n).map([](int64_t i, int64_t j, Entry x) {
      return i == j ? x / 2.0 - (x.real() < 0 ? 1.0 : -1.0) : x / 4.0;
    });
    const Stack b = random_stack(type, batch, n, 2);
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      for (const Diagonal diagonal : {Diagonal::stored, Diagonal::unit}) {
        const bool is_unit = diagonal == Diagonal::unit;
        const Array given = only(triangle, full, !is_unit).as(type);
        const Stack a = stack_of(given).map([](int64_t i, int64_t j, Entry x) {
          return std::isnan(x.real()) ? Entry(i == j ? 1 : 0) : x;
        });
        for (const auto& [how, meant] : {std::pair(Transposition::none, a),
                                         {Transposition::plain, a.transposed()},
                                         {Transposition::conjugate, a.adjoint()}}) {
          SCOPED_TRACE(testing::Message() << n << ", " << static_cast<int>(triangle) << is_unit
                                          << static_cast<int>(how));
          EXPECT_TRUE(
              solves(meant, solve_triangular(given, b.as(type), triangle, how, diagonal), b, type));
        }
      }
    }
  }
}

TEST_P(Solvers, CholeskyFactorsMultiplyBackAndSolve) {
  for (const auto& [batch, n, columns] : square_extents()) {
    SCOPED_TRACE((Extents{batch, n, columns}));
    const Stack a = positive_definite(type, batch, n, 0.001 / epsilon);
    const Stack b = random_stack(type, batch, n, 1);
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      const Stack factor = stack_of(cholesky(only(triangle, a).as(type), triangle));
      const Stack l = triangle == Triangle::lower ? factor : factor.adjoint();
      EXPECT_TRUE(agree(l, l.lower(), 0));
      EXPECT_TRUE(agree(l * l.adjoint(), a, rounding_for(type, a)));
      EXPECT_TRUE(
          solves(a, cho_solve(only(triangle, factor).as(type), b.as(type), triangle), b, type));
    }
  }
}

TEST_P(Solvers, AStructureNeedsOneTriangle) {
  for (const int64_t n : {3, 40}) {
    const Stack b = random_stack(type, {2}, n, 1);
    const Stack half = random_stack(type, {2}, n, n).lower();
    const Stack symmetric = stack_of((half - half.transposed().times(-1)).as(type));
    for (const auto& [structure, a] :
         {std::pair(Structure::symmetric, symmetric),
          {Structure::hermitian, random_hermitian(type, {2}, n)},
          {Structure::positive, positive_definite(type, {2}, n, 50)}}) {
      for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
        const Array given = only(triangle, a).as(type);
        EXPECT_TRUE(solves(a, solve(given, b.as(type), structure, triangle), b, type));
        EXPECT_TRUE(solves(a, inv(given, structure, triangle), identities({2}, n), type));
      }
    }
  }
}

TEST_P(Solvers, LuMultipliesBackInEachFormAtAnyRank) {
  for (const auto& [batch, m, n] : oblong_extents()) {
    SCOPED_TRACE((Extents{batch, m, n}));
    const Stack gapped = random_stack(type, batch, m, n).map([](int64_t i, int64_t j, Entry x) {
      return j % 4 == 1 || i == 2 ? 0 : x;
    });
    for (const Stack& a : {random_stack(type, batch, m, n), gapped, Stack(batch, m, n)}) {
      const Lu found = lu(a.as(type));
      const Stack p = stack_of(found.p);
      const Stack l = stack_of(found.l);
      const Stack u = stack_of(found.u);
      const double bound = rounding_for(type, a) * u.size();
      EXPECT_EQ(found.p.dtype(), type_of_parts(type));
      EXPECT_TRUE(agree(p * p.transposed(), identities(batch, m), 0));
      EXPECT_TRUE(agree(l.upper(), l.map([](int64_t i, int64_t j, Entry) { return i == j; }), 0));
      EXPECT_LE(l.size(), 1.42);
      EXPECT_TRUE(agree(u, u.upper(), 0));
      EXPECT_TRUE(agree(p * (l * u), a, bound));

      const Stack count =
          Stack({}, m, 1).map([](int64_t i, int64_t, Entry) { return Entry(double(i)); });
      const Lu permuted = lu(a.as(type), LuForm::permuted);
      EXPECT_TRUE(agree(stack_of(permuted.l), p * l, 0));
      EXPECT_TRUE(agree(stack_of(lu(a.as(type), LuForm::indices).p, 1), p * count, 0));
    }
  }
}

TEST_P(Solvers, ADeterminantIsThatOfTheFactorsThatMadeTheMatrix) {
  for (const auto& [batch, n, columns] : square_extents()) {
    SCOPED_TRACE((Extents{batch, n, columns}));
    const Stack u = random_stack(type, batch, n, n).upper().map([&](int64_t i, int64_t j, Entry x) {
      return i == j ? x / std::abs(x) * (1 + std::abs(x) / 4) : x / double(j + 1);
    });
    const Stack l = random_stack(type, batch, n, n).map([](int64_t i, int64_t j, Entry x) {
      return i > j ? x / double(i + 1) : Entry(i == j ? 1 : 0);
    });
    const Stack cycle = Stack({}, n, n).map(
        [size = n](int64_t i, int64_t j, Entry) { return (i + 1) % size == j ? 1 : 0; });
    const Array a = (cycle * l * u).as(type);
    Stack expected(batch, 1, 1);
    for (int64_t item = 0; item < expected.count(); ++item) {
      expected.at(item, 0, 0) = n > 0 && n % 2 == 0 ? -1 : 1;
      for (int64_t k = 0; k < n; ++k) {
        expected.at(item, 0, 0) *= u.at(item, k, k);
      }
    }
    const double bound = rounding_for(type, u);
    const auto [sign, logarithm] = slogdet(a);
    EXPECT_EQ(logarithm.dtype(), type_of_parts(type));
    EXPECT_TRUE(agree(stack_of(det(a), 0), expected, bound * expected.size()));
    EXPECT_TRUE(agree(stack_of(sign, 0),
                      expected.map([](int64_t, int64_t, Entry x) { return x / std::abs(x); }),
                      bound));
    EXPECT_TRUE(agree(stack_of(logarithm, 0),
                      expected.map([](int64_t, int64_t, Entry x) { return std::log(std::abs(x)); }),
                      bound));
  }
}

TEST_P(Solvers, ADeterminantOverflowsOnlyIfItsValueDoes) {
  const double huge = type_of_parts(type) == DType::f32 ? 0x1p100 : 0x1p1000;
  for (const int64_t n : {8, 40}) {
    const Stack balanced = identities({}, n).map(
        [&](int64_t i, int64_t, Entry x) { return i < n / 2 ? x * huge : x / huge; });
    EXPECT_EQ(stack_of(det(balanced.as(type)), 0).values[0], Entry(1));
    const Array large = identities({}, n).times(huge).as(type);
    EXPECT_EQ(stack_of(det(large), 0).values[0], Entry(INFINITY));
    const double logarithm = static_cast<double>(n) * std::log(huge);
    EXPECT_NEAR(stack_of(slogdet(large).logarithm, 0).values[0].real(), logarithm,
                2 * epsilon * logarithm);
  }
}

TEST_P(Solvers, TakeAnyStridesAndLeaveTheirOperandsAlone) {
  for (const int64_t n : {3, 35}) {
    const Stack a = positive_definite(type, {2, 3}, n, 10);
    const Stack b = random_stack(type, {2, 3}, n, 2);
    const std::vector<Array> sides = awkward_views(b, type);
    size_t turn = 0;
    for (const Array& view : awkward_views(a, type)) {
      const Array& side = sides[++turn % sides.size()];
      EXPECT_TRUE(solves(a, solve(view, side), b, type));
      EXPECT_TRUE(solves(a, cho_solve(cholesky(view), side), b, type));
      EXPECT_TRUE(solves(a.upper().adjoint(),
                         solve_triangular(view, side, Triangle::upper, Transposition::conjugate), b,
                         type));
      EXPECT_TRUE(agree(stack_of(view), a, 0));
      EXPECT_TRUE(agree(stack_of(side), b, 0));
    }
  }
}

TEST_P(Solvers, SolveALargeSystem) {
  const Stack a = random_stack(type, {}, 600, 600);
  const Stack b = random_stack(type, {}, 600, 2);
  const Array found = solve(a.as(type), b.as(type));
  EXPECT_TRUE(solves(a, found, b, type));
}

TEST(LinalgSolve, BatchesBroadcastBothWays) {
  const DType type = DType::f64;
  for (const int64_t n : {2, 20}) {
    for (const auto& [left, right, both] : {std::tuple(Shape{}, Shape{300}, Shape{300}),
                                            {{4}, {}, {4}},
                                            {{3, 1}, {2}, {3, 2}},
                                            {{1, 2}, {4, 3, 1}, {4, 3, 2}},
                                            {{1}, {0}, {0}}}) {
      const Array a = random_stack(type, left, n, n).as(type);
      const Array b = random_stack(type, right, n, 3).as(type);
      const auto spread = [&, shape = both](const Array& x) {
        Shape all = shape;
        all.insert(all.end(), {n, x.shape().back()});
        return stack_of(x.broadcast(all));
      };
      EXPECT_TRUE(solves(spread(a), solve(a, b), spread(b), type));
    }
  }
}

TEST(LinalgSolve, OneAxisIsAVectorForEveryMatrix) {
  const Array a = upload(std::vector<double>{2, 0, 0, 4, 0, 1, 1, 0}).reshape({2, 2, 2});
  const Array x = solve(a, upload(std::vector<double>{6, 8}));
  EXPECT_EQ(x.shape(), (Shape{2, 2}));
  EXPECT_EQ(x.to_vector<double>(), (std::vector<double>{3, 2, 8, 6}));
  EXPECT_EQ(solve(a, zeros({2, 0}, DType::f64)).shape(), (Shape{2, 2, 0}));
}

TEST(LinalgSolve, WorksInTheNarrowestTypeThatHoldsBothOperands) {
  const Array a = upload(std::vector<int8_t>{1, 2, 3, 4}).reshape({2, 2});
  EXPECT_EQ(det(a).item<double>(), -2);
  EXPECT_EQ(det(a > 1).item<double>(), -1);
  const auto type_for = [&](DType left, DType right) {
    return solve(a.astype(left), a.astype(right)).dtype();
  };
  EXPECT_EQ(type_for(DType::f32, DType::u8), DType::f64);
  EXPECT_EQ(type_for(DType::f32, DType::cf32), DType::cf32);
  EXPECT_EQ(type_for(DType::cf32, DType::f64), DType::cf64);
}

TEST(LinalgSolve, BadlyScaledIsNotSingular) {
  for (const int64_t n : {3, 20}) {
    const Stack rows = identities({}, n).map(
        [](int64_t i, int64_t, Entry x) { return x * std::ldexp(1.0, int(i % 3 - 1) * 300); });
    const Stack a = positive_definite(DType::f64, {}, n, 4);
    const Stack x = random_stack(DType::f64, {}, n, 1);
    EXPECT_TRUE(
        agree(stack_of(solve((rows * a).as(DType::f64), (rows * a * x).as(DType::f64))), x, 1e-9));
  }
}

TEST(LinalgSolve, ALargeBatchIsOnePass) {
  for (const int64_t n : {4, 9}) {
    const Stack a = random_stack(DType::f64, {n == 4 ? 70'001 : 3000}, n, n);
    const Stack b = random_stack(DType::f64, a.batch, n, 1);
    const Array matrices = a.as(DType::f64);
    const Array sides = b.as(DType::f64);
    Array x;
    EXPECT_EQ(passes([&] { x = solve(matrices, sides); }), 1);
    EXPECT_TRUE(solves(a, x, b, DType::f64));
  }
}

}  // namespace
}  // namespace skerry::linalg
