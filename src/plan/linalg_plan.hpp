#pragma once

#include <array>
#include <string>

#include "base/dtype.hpp"
#include "plan/portable/matrices.hpp"

namespace skr {

using portable::linalg::Cause;
using portable::linalg::Form;
using portable::linalg::Matrices;

/// With `a` as m by n, k as the lesser, and w as the problem's width, these are the three results.
/// A vector is one column. Those in brackets may be absent.
enum class Routine : uint8_t {
  Solve,        ///< x, n by w like b, which may be the identity
  Triangular,   ///< the same, for a triangular `a`
  Cholesky,     ///< the lower factor of a Hermitian `a`
  Determinant,  ///< its value, or else its sign and real logarithm as the other two
  Lu,           ///< where each row went, as i64; L, m by k; U, k by n
  Qr,           ///< (Q, m by w); R, w by n; (tau, and then R is m by n with the reflectors)
  Svd,          ///< for m >= n: (U, m by w); real s; (V^H, which comes with U)
  Eigh,         ///< real values; (vectors)
  EighPart,     ///< the same for w of them from `first`, only on the host
  Eig,          ///< all complex: values; (left vectors); (right vectors)
  LeastSquares  ///< x, n by w, for b of m by w; the rank as i64; real s
};

/// A factorisation or solution for each matrix of a batch. Nothing is empty, the results are dense
/// by rows or by columns, and every size fits the libraries. Running it waits.
struct LinalgPlan : portable::linalg::Problem {
  /// Up to this many rows and columns, a matrix is worked by plan/portable/tiny_*.hpp.
  static constexpr int64_t largest_tiny = 8;

  Routine routine = Routine::Solve;
  DType type = DType::F64;
  /// For LeastSquares, between 0 and 1.
  double rcond = 0;
  int64_t first = 0;
  /// Host memory that gets the least fault, or no_fault. After a fault the results mean nothing.
  uint64_t* fault = nullptr;

  bool eliminates() const {
    return routine == Routine::Solve || routine == Routine::Triangular ||
           routine == Routine::Cholesky || routine == Routine::Determinant ||
           routine == Routine::Lu;
  }
  bool is_tiny() const {
    return rows <= largest_tiny && columns <= largest_tiny && routine != Routine::EighPart &&
           routine != Routine::Eig && routine != Routine::LeastSquares;
  }

  struct Result {
    DType type;
    int64_t rows;
    int64_t columns;
    size_t axes = 2;  ///< 1 for a vector, and 0 for a number
  };
  /// What each of the three is, if it exists.
  std::array<Result, 3> result_kinds() const;

  /// About how many multiplications one matrix takes.
  double cost() const;
  /// The most elements in a matrix or a work array that a library would have to count.
  double largest_count() const;
};

/// The one in the names of a type's routines.
char blas_letter(DType type);

/// How BLAS, which is column-major, can read n by n triangular matrices where they lie.
struct BlasTriangle {
  BlasTriangle(const Matrices& matrices, int64_t n);

  enum class Transposition : uint8_t { None, Plain, Conjugate };

  Transposition transposition;
  bool is_upper;
  int64_t leading;
  bool usable;
};

std::string summary(const LinalgPlan& plan);

}  // namespace skr
