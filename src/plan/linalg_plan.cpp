#include "plan/linalg_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace skr {

std::array<LinalgPlan::Result, 3> LinalgPlan::result_kinds() const {
  const DType real = real_of(type);
  const DType complex = complex_of(type);
  const int64_t m = rows;
  const int64_t n = columns;
  const int64_t k = steps();
  switch (routine) {
    case Routine::Solve:
    case Routine::Triangular: return {{{type, n, width}}};
    case Routine::Cholesky: return {{{type, n, n}}};
    case Routine::Determinant: return {{{type, 1, 1, 0}, {type, 1, 1, 0}, {real, 1, 1, 0}}};
    case Routine::Lu: return {{{DType::I64, m, 1, 1}, {type, m, k}, {type, k, n}}};
    case Routine::Qr:
      return {{{type, m, width}, {type, results[2].exists() ? m : width, n}, {type, k, 1, 1}}};
    case Routine::Svd: return {{{type, m, width}, {real, n, 1, 1}, {type, n, n}}};
    case Routine::Eigh: return {{{real, n, 1, 1}, {type, n, n}}};
    case Routine::EighPart: return {{{real, width, 1, 1}, {type, n, width}}};
    case Routine::Eig: return {{{complex, n, 1, 1}, {complex, n, n}, {complex, n, n}}};
    case Routine::LeastSquares: return {{{type, n, width}, {DType::I64, 1, 1, 0}, {real, k, 1, 1}}};
  }
  fail_for_lack_of_code();
}

double LinalgPlan::cost() const {
  const double area = static_cast<double>(rows) * static_cast<double>(columns);
  const auto k = static_cast<double>(steps());
  const auto w = static_cast<double>(width);
  const double parts = is_complex(type) ? 4 : 1;
  switch (routine) {
    case Routine::Triangular: return parts * area * (1 + w / 2);
    case Routine::Solve:
    case Routine::Cholesky:
    case Routine::Determinant:
    case Routine::Lu: return parts * area * (1 + k / 3 + w);
    case Routine::Qr: return parts * area * (1 + k + w);
    default: return parts * area * (10 * k + w);
  }
}

double LinalgPlan::largest_count() const {
  constexpr double block = 128;  // at least as wide as LAPACK's panels
  const auto k = static_cast<double>(steps());
  const auto longer = static_cast<double>(std::max(rows, columns));
  const auto w = static_cast<double>(width);
  const double matrix = std::max(k, w) * longer;
  switch (routine) {
    case Routine::Qr: return results[0].exists() ? matrix : k * longer;
    case Routine::Svd:
      return results[0].exists() ? std::max({matrix, k * (5 * k + 2 * block),
                                             is_complex(type) ? 2 * k * (longer + k + 1) : 0})
                                 : matrix;
    case Routine::Eigh: return results[1].exists() ? k * (2 * k + block) : matrix;
    case Routine::LeastSquares: return matrix + 2 * (k + block) * (k + w);
    default: return matrix;
  }
}

char blas_letter(DType type) {
  return with_inexact(type, []<class T>(T) {
    return (portable::is_real<T> ? "sd" : "cz")[sizeof(portable::linalg::Real<T>) / 8];
  });
}

BlasTriangle::BlasTriangle(const Matrices& matrices, int64_t n) {
  const bool by_rows = matrices.column_stride == 1;
  transposition = !by_rows              ? Transposition::None
                  : matrices.conjugates ? Transposition::Conjugate
                                        : Transposition::Plain;
  is_upper = matrices.is_upper() != by_rows;
  leading = by_rows ? matrices.row_stride : matrices.column_stride;
  usable = (by_rows || (matrices.row_stride == 1 && !matrices.conjugates)) && leading >= n &&
           leading <= std::numeric_limits<int>::max() / n;
}

std::string summary(const LinalgPlan& plan) {
  constexpr std::array names{"solution",
                             "triangular solution",
                             "Cholesky factor",
                             "determinant",
                             "LU",
                             "QR",
                             "SVD",
                             "Hermitian eigenproblem",
                             "part of a Hermitian eigenproblem",
                             "eigenproblem",
                             "least squares"};
  return fmt::format("{} of {} [{}, {}], for a batch of {}\n",
                     names[static_cast<size_t>(plan.routine)], name_of(plan.type), plan.rows,
                     plan.columns, plan.batch);
}

}  // namespace skr
