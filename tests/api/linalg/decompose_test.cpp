// QR, singular values, eigenvalues and what is built on them, by their residuals.
#include <cmath>

#include "support/matrices.hpp"

namespace skerry::linalg {
namespace {

using namespace test;  // NOLINT(google-build-using-namespace)
using skerry::Shape;

FOR_EACH_INEXACT_TYPE(Decompositions);

/// Random, ill-conditioned, of half the rank, of rank one exactly, and zero.
std::vector<Stack> hard_stacks(DType type, const Shape& batch, int64_t m, int64_t n) {
  return {random_stack(type, batch, m, n), conditioned(type, batch, m, n, 1 / epsilon_of(type)),
          conditioned(type, batch, m, n, 10, (std::min(m, n) + 1) / 2),
          Stack(batch, m, n).map([](int64_t, int64_t, Entry) { return 1; }), Stack(batch, m, n)};
}

double bound_for(DType type, const Stack& a) {
  return rounding_for(type, a) * a.size() *
         std::sqrt(static_cast<double>(std::max(a.rows, a.columns)));
}

/// Whether each column's real parts rise, or for a `sign` of -1 fall.
bool is_ordered(const Stack& values, double sign) {
  for (size_t i = 1; i < values.values.size(); ++i) {
    if (i % static_cast<size_t>(values.rows) != 0 &&
        sign * values.values[i].real() < sign * values.values[i - 1].real()) {
      return false;
    }
  }
  return true;
}

void check_qr(DType type, const Stack& a, const Array& given, Basis basis) {
  const Qr found = qr(given, basis);
  const Stack q = stack_of(found.q);
  const Stack r = stack_of(found.r);
  EXPECT_EQ(q.columns, basis == Basis::complete ? a.rows : std::min(a.rows, a.columns));
  EXPECT_TRUE(has_orthonormal_columns(q, type));
  EXPECT_TRUE(agree(r, r.upper(), 0));
  EXPECT_TRUE(agree(q * r, a, bound_for(type, a)));
}

void check_svd(DType type, const Stack& a, const Array& given, Basis basis) {
  const Svd found = svd(given, basis);
  const Stack u = stack_of(found.u);
  const Stack s = stack_of(found.s, 1);
  const Stack vh = stack_of(found.vh);
  const int64_t k = std::min(a.rows, a.columns);
  EXPECT_EQ(found.s.dtype(), type_of_parts(type));
  EXPECT_EQ(u.columns, basis == Basis::complete ? a.rows : k);
  EXPECT_EQ(vh.rows, basis == Basis::complete ? a.columns : k);
  EXPECT_TRUE(has_orthonormal_columns(u, type));
  EXPECT_TRUE(has_orthonormal_columns(vh.adjoint(), type));
  EXPECT_TRUE(is_ordered(s, -1));
  EXPECT_TRUE(agree(s, s.map([](int64_t, int64_t, Entry x) { return std::abs(x); }), 0));
  EXPECT_TRUE(agree(u * diagonals(s, u.columns, vh.rows) * vh, a, bound_for(type, a)));
  EXPECT_TRUE(agree(stack_of(svdvals(given), 1), s, rounding_for(type, a) * s.size()));
}

void check_eigh(DType type, const Stack& a, const Array& given, Triangle triangle) {
  const Eigensystem found = eigh(given, triangle);
  const Stack w = stack_of(found.values, 1);
  const Stack v = stack_of(found.vectors);
  EXPECT_EQ(found.values.dtype(), type_of_parts(type));
  EXPECT_TRUE(is_ordered(w, 1));
  EXPECT_TRUE(has_orthonormal_columns(v, type));
  EXPECT_TRUE(agree(a * v, v * diagonals(w, a.rows, a.rows), bound_for(type, a)));
  EXPECT_TRUE(agree(stack_of(eigvalsh(given, triangle), 1), w, rounding_for(type, a) * w.size()));
}

void check_eigenvectors(DType type, const Stack& a, const Stack& w, const Stack& v) {
  const Stack lengths =
      (v.adjoint() * v).map([](int64_t i, int64_t j, Entry x) { return i == j ? x : 0; });
  EXPECT_TRUE(agree(lengths, identities(a.batch, a.rows), rounding_for(type, a)));
  EXPECT_TRUE(agree(a * v, v * diagonals(w, a.rows, a.rows), bound_for(type, a)));
}

TEST_P(Decompositions, QrMultipliesBackWithOrthonormalColumns) {
  for (const auto& [batch, m, n] : oblong_extents()) {
    SCOPED_TRACE((Extents{batch, m, n}));
    for (const Stack& a : hard_stacks(type, batch, m, n)) {
      check_qr(type, a, a.as(type), Basis::reduced);
    }
    const Stack a = random_stack(type, batch, m, n);
    check_qr(type, a, a.as(type), Basis::complete);
    EXPECT_TRUE(agree(stack_of(qr_r(a.as(type))), stack_of(qr(a.as(type)).r), bound_for(type, a)));
  }
}

TEST_P(Decompositions, RawQrHoldsLapacksReflectors) {
  for (const auto& [m, n] : {std::pair(5, 3), {12, 15}}) {
    const Stack a = random_stack(type, {}, m, n);
    skr_array packed = 0;
    skr_array scales = 0;
    check(skr_qr(a.as(type).handle(), SKR_QR_RAW, &packed, &scales));
    const Stack raw = stack_of(Array::adopt(packed));
    const Stack tau = stack_of(Array::adopt(scales), 1);
    ASSERT_EQ(tau.rows, std::min(m, n));
    Stack product = raw.upper();
    for (int64_t k = tau.rows - 1; k >= 0; --k) {
      const Stack v = Stack({}, m, 1).map([&](int64_t i, int64_t, Entry) {
        return i > k ? raw.at(0, i, k) : Entry(i == k ? 1 : 0);
      });
      product = product - v.map([&](int64_t, int64_t, Entry x) { return x * tau.at(0, k, 0); }) *
                              (v.adjoint() * product);
    }
    EXPECT_TRUE(agree(product, a, bound_for(type, a)));
    EXPECT_LT(raw.at(0, 0, 0).real() * a.at(0, 0, 0).real(), 0);
  }
}

TEST_P(Decompositions, SvdMultipliesBackWithOrthonormalVectorsAtAnyRank) {
  for (const auto& [batch, m, n] : oblong_extents()) {
    SCOPED_TRACE((Extents{batch, m, n}));
    for (const Stack& a : hard_stacks(type, batch, m, n)) {
      check_svd(type, a, a.as(type), Basis::reduced);
    }
    const Stack a = conditioned(type, batch, m, n, 10, 2);
    check_svd(type, a, a.as(type), Basis::complete);
  }
}

TEST_P(Decompositions, EighHasOrthonormalVectorsEvenForRepeatedValues) {
  for (const auto& [batch, n, columns] : square_extents()) {
    SCOPED_TRACE((Extents{batch, n, columns}));
    for (const Stack& a :
         {random_hermitian(type, batch, n), positive_definite(type, batch, n, 1 / epsilon),
          positive_definite(type, batch, n, 1), Stack(batch, n, n),
          Stack(batch, n, n).map([](int64_t, int64_t, Entry) { return 1; })}) {
      const auto spoilt = [&](int64_t side) {
        return a.map([&](int64_t i, int64_t j, Entry x) {
          return (i - j) * side > 0 ? NAN : x + Entry(0, i == j ? 7 : 0);
        });
      };
      check_eigh(type, a, spoilt(-1).as(type), Triangle::lower);
      if (n == 3 || n == 33) {
        check_eigh(type, a, spoilt(1).as(type), Triangle::upper);
      }
    }
  }
}

TEST_P(Decompositions, EighGivesAnyRunOfTheEigenvalues) {
  for (const auto& [batch, n, count] :
       {Extents{{}, 2, 1}, {{3}, 4, 2}, {{2}, 20, 20}, {{}, 40, 3}, {{2}, 40, 10}, {{}, 40, 30}}) {
    SCOPED_TRACE((Extents{batch, n, count}));
    for (const Stack& a :
         {random_hermitian(type, batch, n), identities(batch, n), Stack(batch, n, n)}) {
      const int64_t first = (n - count + 1) / 2;
      const Eigensystem found = eigh_part(a.lower().as(type), first, count);
      const Stack w = stack_of(found.values, 1);
      const Stack v = stack_of(found.vectors);
      const Stack all = stack_of(eigvalsh(a.as(type)), 1);
      ASSERT_EQ(w.rows, count);
      for (int64_t i = 0; i < count; ++i) {
        EXPECT_LE(std::abs(w.at(0, i, 0) - all.at(0, first + i, 0)), bound_for(type, a));
      }
      EXPECT_TRUE(has_orthonormal_columns(v, type));
      EXPECT_TRUE(agree(a * v, v * diagonals(w, count, count), bound_for(type, a)));
    }
  }
  const Array small = identities({}, 3).as(type);
  EXPECT_EQ(eigh_part(small, 3, 0).vectors.shape(), (Shape{3, 0}));
  EXPECT_TRUE(raises([&] { eigh_part(small, 2, 2); }, SKR_ERROR_INDEX));
}

TEST_P(Decompositions, EighTakesASecondMatrix) {
  for (const int64_t n : {3, 20}) {
    const Stack a = random_hermitian(type, {2}, n);
    const Stack b = positive_definite(type, {}, n, 4);
    const Eigensystem found = eigh(a.upper().as(type), Triangle::upper, b.upper().as(type));
    const Stack w = stack_of(found.values, 1);
    const Stack v = stack_of(found.vectors);
    EXPECT_TRUE(is_ordered(w, 1));
    EXPECT_TRUE(agree(a * v, b * v * diagonals(w, n, n), 4 * bound_for(type, a)));
    EXPECT_TRUE(agree(v.adjoint() * b * v, identities({2}, n), 4 * rounding_for(type, a)));
    EXPECT_TRUE(agree(stack_of(eigvalsh(a.lower().as(type), Triangle::lower, b.as(type)), 1), w,
                      4 * bound_for(type, a)));
  }
}

TEST_P(Decompositions, EigHasUnitVectorsOnBothSides) {
  for (const auto& [batch, n, columns] : square_extents()) {
    SCOPED_TRACE((Extents{batch, n, columns}));
    const Stack defective =
        Stack(batch, n, n).map([](int64_t i, int64_t j, Entry) { return i == j || i + 1 == j; });
    for (const Stack& a : {random_stack(type, batch, n, n), defective}) {
      const TwoSidedEigensystem found = eig_both(a.as(type));
      const Stack w = stack_of(found.values, 1);
      EXPECT_EQ(found.right.dtype(), type_of_parts(type) == DType::f32 ? DType::cf32 : DType::cf64);
      check_eigenvectors(type, a, w, stack_of(found.right));
      check_eigenvectors(type, a.adjoint(), w.adjoint().transposed(), stack_of(found.left));
    }
  }
}

TEST_P(Decompositions, EigOfALargeMatrixHasItsTraceAndVectors) {
  const int64_t n = 256;
  const Stack a = random_stack(type, {}, n, n);
  const Eigensystem found = eig(a.as(type));
  const Stack v = stack_of(found.vectors);
  const Stack mix = random_stack(type, {}, n, 2);
  EXPECT_TRUE(agree(a * (v * mix), v * (diagonals(stack_of(found.values, 1), n, n) * mix),
                    bound_for(type, a)));
  EXPECT_TRUE(agree(stack_of(norm(found.vectors, 0), 1),
                    Stack({}, n, 1).map([](int64_t, int64_t, Entry) { return 1; }), 64 * epsilon));
  EXPECT_TRUE(agree(stack_of(sum(eigvals(a.as(type))), 0), stack_of(sum(a.as(type).diagonal()), 0),
                    bound_for(type, a)));
}

TEST_P(Decompositions, TakeAnyStrides) {
  for (const int64_t n : {3, 35}) {
    const Stack a = random_hermitian(type, {2, 2}, n);
    for (const Array& view : awkward_views(a, type)) {
      check_qr(type, a, view, Basis::reduced);
      check_svd(type, a, view, Basis::reduced);
      check_eigh(type, a, view, Triangle::lower);
      EXPECT_TRUE(agree(stack_of(view), a, 0));
    }
  }
}

TEST_P(Decompositions, TakeNumbersWhoseSquaresAreOutOfRange) {
  const double huge = type_of_parts(type) == DType::f32 ? 0x1p100 : 0x1p900;
  for (const auto& [batch, n] : {std::pair(Shape{2}, 3), {{3}, 12}, {{}, 40}}) {
    for (const double scale : {huge, 1 / huge}) {
      SCOPED_TRACE(testing::Message() << n << " at " << scale);
      const Stack a = random_hermitian(type, batch, n).times(scale);
      check_qr(type, a, a.as(type), Basis::reduced);
      check_svd(type, a, a.as(type), Basis::reduced);
      check_eigh(type, a, a.as(type), Triangle::lower);
    }
  }
}

TEST_P(Decompositions, PinvAndRankGoByTheSingularValuesThatCount) {
  for (const auto& [batch, m, n] : oblong_extents()) {
    for (const int64_t rank : {std::min(m, n), std::min(m, n) / 2}) {
      SCOPED_TRACE(testing::Message() << (Extents{batch, m, n}) << " of rank " << rank);
      const Stack a = conditioned(type, batch, m, n, 4, rank);
      const Stack inverse = stack_of(pinv(a.as(type)));
      const double bound = 16 * rounding_for(type, a);
      EXPECT_TRUE(agree(a * inverse * a, a, bound));
      EXPECT_TRUE(agree(inverse * a * inverse, inverse, bound));
      for (const Stack& projection : {a * inverse, inverse * a}) {
        EXPECT_TRUE(agree(projection, projection.adjoint(), bound));
      }
      EXPECT_EQ(matrix_rank(a.as(type)).to_vector<int64_t>(),
                std::vector<int64_t>(static_cast<size_t>(a.count()), rank));
    }
  }
}

TEST_P(Decompositions, LstsqFindsTheShortestOfTheBestFits) {
  for (const auto& [batch, m, n] : oblong_extents()) {
    for (const int64_t rank : {std::min(m, n), std::min(m, n) / 2}) {
      SCOPED_TRACE(testing::Message() << (Extents{batch, m, n}) << " of rank " << rank);
      const Stack a = conditioned(type, batch, m, n, 4, rank);
      const Stack b = random_stack(type, batch, m, 2);
      const Fit fit = lstsq(a.as(type), b.as(type));
      const Stack x = stack_of(fit.x);
      const Stack misses = b - a * x;
      const double bound = 16 * bound_for(type, b);
      EXPECT_TRUE(agree(a.adjoint() * misses, Stack(batch, n, 2), bound));
      EXPECT_TRUE(agree(x, stack_of(pinv(a.as(type))) * b, bound));
      const Stack squares = (misses.adjoint() * misses).map([](int64_t i, int64_t j, Entry e) {
        return i == j ? e : 0;
      });
      EXPECT_TRUE(agree(diagonals(stack_of(fit.residuals, 1), 2, 2), squares, bound));
      EXPECT_EQ(fit.rank.to_vector<int64_t>(),
                std::vector<int64_t>(static_cast<size_t>(a.count()), rank));
      EXPECT_TRUE(agree(stack_of(fit.s, 1), stack_of(svdvals(a.as(type)), 1), bound));
    }
  }
}

// A GPU has kernels of another kind for large batches.
TEST_P(Decompositions, ATinyMatrixGetsTheSameBitsInALargeBatchAsInASmallOne) {
  SKIP_WITHOUT_GPU();
  const int64_t few = 31;
  const int64_t repeats = 1100;
  const auto check_all = [&](const Stack& stack,
                             const std::function<std::vector<Array>(Array)>& call) {
    const Array small = stack.as(type);
    const Array large = small.broadcast({repeats, few, stack.rows, stack.columns}).copy().eval();
    const std::vector<Array> expected = call(small);
    const std::vector<Array> found = call(large);
    for (size_t i = 0; i < found.size(); ++i) {
      EXPECT_TRUE(all(found[i] == expected[i]).item<bool>()) << i << " of " << stack.rows;
    }
  };
  const int64_t n = type == DType::f32 ? 3 : type == DType::f64 ? 8 : type == DType::cf32 ? 2 : 7;
  check_all(positive_definite(type, {few}, n, 9), [](const Array& a) {
    const auto [values, vectors] = eigh(a, Triangle::upper);
    return std::vector{solve(a, a),
                       inv(a),
                       det(a),
                       cholesky(a, Triangle::upper),
                       solve_triangular(a, a, Triangle::upper),
                       values,
                       vectors};
  });
  check_all(random_stack(type, {few}, n - 1, n), [](const Array& a) {
    const auto [p, l, upper] = lu(a, LuForm::indices);
    const auto [q, r] = qr(a);
    const auto [u, s, vh] = svd(a, Basis::complete);
    return std::vector{p, l, upper, q, r, u, s, vh};
  });
}

TEST(LinalgDecompose, ABatchMayBeLongerThanALibraryTakesInOneCall) {
  SKIP_WITHOUT_GPU();
  const Stack few = positive_definite(DType::f64, {7}, 9, 9);
  const auto results_for = [](const Array& a) {
    return std::vector{solve(a, a), inv(a),         det(a),   cho_solve(cholesky(a), a),
                       lu(a).u,     qr(a).q,        svd(a).s, eigh(a).values,
                       pinv(a),     abs(eigvals(a))};
  };
  const std::vector<Array> expected = results_for(few.as(DType::f64).to(Device::cpu));
  const std::vector<Array> found = results_for(few.as(DType::f64).broadcast({9500, 7, 9, 9}));
  for (size_t i = 0; i < found.size(); ++i) {
    const Array errors = abs(found[i] - expected[i].to(found[i].device()));
    EXPECT_LT(amax(errors).item<double>(), 1e-12) << i;
  }
}

TEST(LinalgDecompose, CutoffsAreRelativeButAToleranceIsNot) {
  for (const int64_t n : {3, 12}) {
    const Array a = Stack({}, n, n)
                        .map([](int64_t i, int64_t j, Entry) {
                          return i == j && i < 3 ? std::array{8.0, 1.0, 0x1p-60}[size_t(i)] : 0;
                        })
                        .as(DType::f64);
    const Array b = zeros({n}, DType::f64) + 1;
    for (const auto& [cutoff, rank] : {std::pair(-1.0, 2), {0, 3}, {0.1, 2}, {0.5, 1}, {1, 0}}) {
      EXPECT_EQ(lstsq(a, b, cutoff).rank.item<int64_t>(), rank) << cutoff;
      EXPECT_EQ(sum(abs(pinv(a, cutoff)) > 1e-3).item<int64_t>(), rank) << cutoff;
    }
    EXPECT_EQ(matrix_rank(a, 0.5).item<int64_t>(), 2);
    EXPECT_EQ(matrix_rank(a, 7).item<int64_t>(), 1);
  }
  EXPECT_EQ(matrix_rank(upload(std::vector{0, 5})).item<int64_t>(), 1);
  EXPECT_EQ(matrix_rank(zeros({}, DType::f32)).item<int64_t>(), 0);
}

TEST(LinalgDecompose, LstsqBroadcastsAndTakesAVector) {
  const Array line = upload(std::vector<double>{1, 0, 1, 1, 1, 2}).reshape({3, 2});
  const Fit one = lstsq(line, upload(std::vector<double>{0, 3, 0}));
  EXPECT_TRUE(agree(stack_of(one.x, 1), stack_of(upload(std::vector{1, 0}), 1), 1e-14));
  EXPECT_EQ(one.residuals.shape(), Shape{});
  EXPECT_NEAR(one.residuals.item<double>(), 6, 1e-14);
  const Stack b = random_stack(DType::f64, {4, 5}, 3, 2);
  const Fit many = lstsq(line, b.as(DType::f64));
  EXPECT_TRUE(agree(stack_of(many.x), stack_of(pinv(line)) * b, 1e-14));
  EXPECT_EQ(many.residuals.shape(), (Shape{4, 5, 2}));
  EXPECT_EQ(many.rank.to_vector<int64_t>(), std::vector<int64_t>(20, 2));
  EXPECT_EQ(many.s.shape(), (Shape{4, 5, 2}));
}

TEST(LinalgDecompose, ATinyDiagonalMatrixKeepsItsAxes) {
  const Array a = eye(3, 3);
  EXPECT_TRUE(agree(stack_of(eigh(a).vectors), identities({}, 3), 0));
  EXPECT_TRUE(agree(stack_of(svd(a).vh), identities({}, 3), 0));
}

}  // namespace
}  // namespace skerry::linalg
