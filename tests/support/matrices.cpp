#include "support/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace test {
namespace {

using skerry::DType;
using skerry::Slice;

Entry random_entry(DType type) {
  static std::mt19937_64 bits(17);  // NOLINT(*-random-generator-seed,cert-msc*): so runs repeat
  std::uniform_real_distribution<double> part(-1, 1);
  const double real = part(bits);
  return {real, has_two_parts(type) ? part(bits) : 0};
}

Stack rounded_to(DType type, const Stack& stack) {
  return stack.map([&](int64_t, int64_t, Entry x) {
    const volatile float real = static_cast<float>(x.real());
    const volatile float imaginary = static_cast<float>(x.imag());
    return type_of_parts(type) == DType::f32 ? Entry(real, imaginary) : x;
  });
}

/// Applies a few random reflections.
Stack mixed_from_the_left(DType type, Stack stack) {
  for (int turn = 0; turn < 3; ++turn) {
    const Stack v = random_stack(type, stack.batch, stack.rows, 1);
    const Stack lengths = v.adjoint() * v;
    Stack along = v.adjoint() * stack;
    for (size_t i = 0; i < along.values.size(); ++i) {
      along.values[i] *= 2 / lengths.values[i / static_cast<size_t>(along.columns)].real();
    }
    stack = stack - v * along;
  }
  return stack;
}

Stack falling(const skerry::Shape& batch, int64_t rows, int64_t columns, double condition,
              int64_t rank) {
  rank = std::min({rank, rows, columns});
  return Stack(batch, rows, columns).map([&](int64_t i, int64_t j, Entry) {
    const double depth =
        static_cast<double>(i) / static_cast<double>(std::max<int64_t>(rank - 1, 1));
    return i == j && i < rank ? std::pow(condition, -depth) : 0;
  });
}

Stack hermitian_from_lower(const Stack& stack) {
  const Stack below = stack.map(
      [](int64_t i, int64_t j, Entry x) { return i > j ? x : Entry(i == j ? x.real() / 2 : 0); });
  return below - below.adjoint().times(-1);
}

}  // namespace

Stack::Stack(skerry::Shape leading, int64_t height, int64_t width)
    : batch(std::move(leading)), rows(height), columns(width) {
  values.resize(static_cast<size_t>(count() * rows * columns));
}

int64_t Stack::count() const {
  return std::accumulate(batch.begin(), batch.end(), int64_t{1}, std::multiplies());
}

Entry& Stack::at(int64_t item, int64_t i, int64_t j) {
  return values[static_cast<size_t>((item * rows + i) * columns + j)];
}

Entry Stack::at(int64_t item, int64_t i, int64_t j) const {
  return values[static_cast<size_t>((item * rows + i) * columns + j)];
}

Stack Stack::map(const std::function<Entry(int64_t, int64_t, Entry)>& f) const {
  Stack result = *this;
  int64_t position = 0;
  for (Entry& x : result.values) {
    x = f(position / columns % rows, position % columns, x);
    ++position;
  }
  return result;
}

Stack Stack::transposed() const {
  Stack result(batch, columns, rows);
  int64_t position = 0;
  for (const Entry x : values) {
    result.at(position / columns / rows, position % columns, position / columns % rows) = x;
    ++position;
  }
  return result;
}

Stack Stack::adjoint() const {
  return transposed().map([](int64_t, int64_t, Entry x) { return std::conj(x); });
}

Stack Stack::times(double factor) const {
  return map([&](int64_t, int64_t, Entry x) { return x * factor; });
}

Stack Stack::lower() const {
  return map([](int64_t i, int64_t j, Entry x) { return i >= j ? x : 0; });
}

Stack Stack::upper() const {
  return map([](int64_t i, int64_t j, Entry x) { return i <= j ? x : 0; });
}

double Stack::size() const {
  double most = 0;
  for (const Entry x : values) {
    most = std::max(most, std::abs(x));
  }
  return most;
}

skerry::Array Stack::as(DType type) const {
  skerry::Shape shape = batch;
  shape.insert(shape.end(), {rows, columns});
  const skerry::Array wide = skerry::upload(values).reshape(shape);
  return (has_two_parts(type) ? wide : skerry::real(wide)).astype(type).eval();
}

Stack stack_of(const skerry::Array& array, size_t axes) {
  skerry::Shape shape = array.shape();
  shape.resize(shape.size() + 2 - axes, 1);
  Stack stack({shape.begin(), shape.end() - 2}, shape.end()[-2], shape.back());
  stack.values = array.astype(DType::cf64).to_vector<Entry>();
  return stack;
}

bool has_two_parts(DType type) { return type == DType::cf32 || type == DType::cf64; }

DType type_of_parts(DType type) {
  return type == DType::f32 || type == DType::cf32 ? DType::f32 : DType::f64;
}

double epsilon_of(DType type) { return type_of_parts(type) == DType::f32 ? 0x1p-23 : 0x1p-52; }

Stack random_stack(DType type, const skerry::Shape& batch, int64_t rows, int64_t columns) {
  return rounded_to(type, Stack(batch, rows, columns).map([&](int64_t, int64_t, Entry) {
    return random_entry(type);
  }));
}

Stack conditioned(DType type, const skerry::Shape& batch, int64_t rows, int64_t columns,
                  double condition, int64_t rank) {
  const Stack turned = mixed_from_the_left(type, falling(batch, columns, rows, condition, rank));
  return rounded_to(type, mixed_from_the_left(type, turned.adjoint()));
}

Stack positive_definite(DType type, const skerry::Shape& batch, int64_t n, double condition) {
  const Stack root = conditioned(type, batch, n, n, std::sqrt(condition));
  return rounded_to(type, hermitian_from_lower(root * root.adjoint()));
}

Stack random_hermitian(DType type, const skerry::Shape& batch, int64_t n) {
  return hermitian_from_lower(random_stack(type, batch, n, n));
}

Stack identities(const skerry::Shape& batch, int64_t n) { return falling(batch, n, n, 1, n); }

Stack diagonals(const Stack& values, int64_t rows, int64_t columns) {
  Stack result(values.batch, rows, columns);
  for (int64_t item = 0; item < values.count(); ++item) {
    for (int64_t i = 0; i < values.rows; ++i) {
      result.at(item, i, i) = values.at(item, i, 0);
    }
  }
  return result;
}

Stack operator*(const Stack& left, const Stack& right) {
  EXPECT_EQ(left.columns, right.rows);
  Stack result(left.batch.size() > right.batch.size() ? left.batch : right.batch, left.rows,
               right.columns);
  const int64_t width = result.values.empty() ? 0 : right.columns;
  for (int64_t row = 0; row < result.count() * left.rows && width > 0; ++row) {
    const int64_t item = row / left.rows;
    Entry* sums = &result.at(item, row % left.rows, 0);
    for (int64_t k = 0; k < std::min(left.columns, right.rows); ++k) {
      const Entry x = left.at(item % left.count(), row % left.rows, k);
      const Entry* y = right.values.data() + (item % right.count() * right.rows + k) * width;
      for (int64_t j = 0; j < width && x != 0.0; ++j) {
        sums[j] += x * y[j];
      }
    }
  }
  return result;
}

Stack operator-(const Stack& left, const Stack& right) {
  Stack result = left;
  for (size_t i = 0; i < result.values.size(); ++i) {
    result.values[i] -= right.values.at(i);
  }
  return result;
}

testing::AssertionResult agree(const Stack& found, const Stack& expected, double bound) {
  if (found.batch != expected.batch || found.rows != expected.rows ||
      found.columns != expected.columns) {
    return testing::AssertionFailure()
           << Extents{found.batch, found.rows, found.columns} << " isn't "
           << Extents{expected.batch, expected.rows, expected.columns};
  }
  for (size_t i = 0; i < found.values.size(); ++i) {
    if (!(std::abs(found.values[i] - expected.values[i]) <= bound)) {
      return testing::AssertionFailure()
             << "element " << i << " is " << found.values[i] << ", which is "
             << std::abs(found.values[i] - expected.values[i]) << " from " << expected.values[i]
             << ", past " << bound;
    }
  }
  return testing::AssertionSuccess();
}

double rounding_for(DType type, const Stack& a) {
  return 4 * static_cast<double>(std::max(a.rows, a.columns) + 4) * epsilon_of(type);
}

testing::AssertionResult has_orthonormal_columns(const Stack& q, DType type) {
  return agree(q.adjoint() * q, identities(q.batch, q.columns), rounding_for(type, q));
}

std::vector<skerry::Array> awkward_views(const Stack& stack, DType type) {
  const skerry::Array dense = stack.as(type);
  const skerry::Shape shape = dense.shape();
  const auto spread_by = [&](int64_t step, int64_t spare) {
    skerry::Shape roomy;
    std::vector<Slice> slices;
    for (const int64_t extent : shape) {
      roomy.push_back(extent * std::abs(step) + spare);
      slices.push_back(Slice::counted(step > 0 ? spare : roomy.back() - 1, extent, step));
    }
    const skerry::Array whole = (skerry::zeros(roomy, type) + NAN).eval();
    return whole.slice(slices).assign(dense).eval();
  };
  skerry::Shape order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order.end()[-2], order.back());
  return {stack.transposed().as(type).transpose(order), spread_by(1, 3), spread_by(-2, 0),
          dense * 2 - dense};
}

std::ostream& operator<<(std::ostream& out, const Extents& extents) {
  return out << testing::PrintToString(extents.batch) << " of " << extents.rows << " by "
             << extents.columns;
}

std::vector<Extents> square_extents() {
  return {{{}, 1, 1},    {{3}, 2, 2},   {{2, 35}, 3, 3}, {{33}, 8, 8},
          {{}, 9, 9},    {{5}, 13, 13}, {{2}, 24, 24},   {{2, 3}, 33, 33},
          {{2}, 70, 70}, {{}, 0, 0},    {{0}, 3, 3},     {{2}, 0, 0}};
}

std::vector<Extents> oblong_extents() {
  return {{{}, 1, 1},    {{2, 35}, 3, 3}, {{33}, 8, 8},  {{4}, 7, 2},      {{3}, 3, 5},
          {{}, 1, 20},   {{6}, 19, 3},    {{5}, 12, 17}, {{2, 2}, 20, 20}, {{4}, 40, 33},
          {{}, 110, 40}, {{2}, 66, 75},   {{}, 0, 3},    {{2}, 4, 0},      {{0}, 3, 2}};
}

}  // namespace test
