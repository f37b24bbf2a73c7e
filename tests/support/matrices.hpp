// Batches of matrices on the host, and the plain arithmetic that residuals are checked with.
#pragma once

#include <complex>
#include <vector>

#include "support/cpp_checks.hpp"

namespace test {

using Entry = std::complex<double>;

struct Stack {
  /// Of zeros.
  Stack(skerry::Shape leading, int64_t height, int64_t width);

  int64_t count() const;
  Entry& at(int64_t item, int64_t i, int64_t j);
  Entry at(int64_t item, int64_t i, int64_t j) const;

  /// With `f(i, j, element)` in place of each element.
  Stack map(const std::function<Entry(int64_t, int64_t, Entry)>& f) const;
  Stack transposed() const;
  Stack adjoint() const;
  Stack times(double factor) const;
  Stack lower() const;
  Stack upper() const;
  /// The largest magnitude.
  double size() const;

  skerry::Array as(skerry::DType type) const;

  skerry::Shape batch;
  int64_t rows;
  int64_t columns;
  std::vector<Entry> values;
};

/// The last `axes` are a matrix's: one is a column, and none is a number.
Stack stack_of(const skerry::Array& array, size_t axes = 2);

bool has_two_parts(skerry::DType type);
double epsilon_of(skerry::DType type);
skerry::DType type_of_parts(skerry::DType type);

/// Each of these is complex if the type is, and holds only numbers of that type.
Stack random_stack(skerry::DType type, const skerry::Shape& batch, int64_t rows, int64_t columns);
/// The first `rank` singular values fall evenly in ratio from 1 to 1 / `condition`.
Stack conditioned(skerry::DType type, const skerry::Shape& batch, int64_t rows, int64_t columns,
                  double condition, int64_t rank = INT64_MAX);
Stack positive_definite(skerry::DType type, const skerry::Shape& batch, int64_t n,
                        double condition);
Stack random_hermitian(skerry::DType type, const skerry::Shape& batch, int64_t n);

Stack identities(const skerry::Shape& batch, int64_t n);
/// With each column of `values` on a diagonal.
Stack diagonals(const Stack& values, int64_t rows, int64_t columns);

/// The batches are the same, or one has a single matrix.
Stack operator*(const Stack& left, const Stack& right);
Stack operator-(const Stack& left, const Stack& right);

/// Whether the shapes are the same, and no two elements are more than `bound` apart.
testing::AssertionResult agree(const Stack& found, const Stack& expected, double bound);
testing::AssertionResult has_orthonormal_columns(const Stack& q, skerry::DType type);

/// What a backward stable method may be off by, for matrices whose elements are about 1.
double rounding_for(skerry::DType type, const Stack& a);

/// The same matrices in memory that is laid out in each of several awkward ways.
std::vector<skerry::Array> awkward_views(const Stack& stack, skerry::DType type);

struct Extents {
  skerry::Shape batch;
  int64_t rows;
  int64_t columns;
};
std::ostream& operator<<(std::ostream& out, const Extents& extents);

/// Between them they take every path of both back ends.
std::vector<Extents> square_extents();
std::vector<Extents> oblong_extents();

/// Its parameter is the element type.
class EachInexactType : public testing::TestWithParam<skerry::DType> {
 protected:
  const skerry::DType type = GetParam();
  const double epsilon = epsilon_of(type);
};

}  // namespace test

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_INEXACT_TYPE(Suite)                                                  \
  using Suite = test::EachInexactType;                                                \
  INSTANTIATE_TEST_SUITE_P(Linalg, Suite,                                             \
                           testing::Values(skerry::DType::f32, skerry::DType::f64,    \
                                           skerry::DType::cf32, skerry::DType::cf64), \
                           [](const auto& each) { return skerry::to_string(each.param); })
// NOLINTEND(bugprone-macro-parentheses)
