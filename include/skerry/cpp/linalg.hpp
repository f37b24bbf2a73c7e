// Solvers, factorisations and norms, with NumPy's and SciPy's names and order of results.
#ifndef SKERRY_CPP_LINALG_HPP
#define SKERRY_CPP_LINALG_HPP

#include <array>
#include <cstddef>

#include "skerry/cpp/reduce.hpp"
#include "skerry/linalg.h"

namespace skerry {

namespace detail {

/// Handles for a call to fill, and then to take over in turn.
template <std::size_t count>
class Outputs {
 public:
  skr_array* operator[](std::size_t which) { return &handles_.at(which); }
  Array next() { return Array::adopt(handles_.at(taken_++)); }

 private:
  std::array<skr_array, count> handles_{};
  std::size_t taken_ = 0;
};

}  // namespace detail

namespace linalg {

enum class Triangle : skr_triangle { upper = SKR_TRIANGLE_UPPER, lower = SKR_TRIANGLE_LOWER };

enum class Structure : skr_structure {
  general = SKR_STRUCTURE_GENERAL,
  symmetric = SKR_STRUCTURE_SYMMETRIC,
  hermitian = SKR_STRUCTURE_HERMITIAN,
  positive = SKR_STRUCTURE_POSITIVE,
};

enum class Transposition : skr_transposition {
  none = SKR_TRANSPOSE_NONE,
  plain = SKR_TRANSPOSE_PLAIN,
  conjugate = SKR_TRANSPOSE_CONJUGATE,
};

enum class Diagonal : std::int32_t { stored = 0, unit };

enum class LuForm : skr_lu_form {
  matrix = SKR_LU_MATRIX,
  indices = SKR_LU_INDICES,
  permuted = SKR_LU_PERMUTED,
};

/// Whether Q, U and V^H have only as many columns or rows as they need, or are square.
enum class Basis : std::int32_t { reduced = SKR_QR_REDUCED, complete = SKR_QR_COMPLETE };

inline Computed solve(const Array& a, const Array& b, Structure structure = Structure::general,
                      Triangle triangle = Triangle::lower) {
  const skr_solve_options options{sizeof options, static_cast<skr_structure>(structure),
                                  static_cast<skr_triangle>(triangle)};
  return detail::array_of(skr_solve, a.handle(), b.handle(), &options);
}

inline Computed inv(const Array& a, Structure structure = Structure::general,
                    Triangle triangle = Triangle::lower) {
  const skr_solve_options options{sizeof options, static_cast<skr_structure>(structure),
                                  static_cast<skr_triangle>(triangle)};
  return detail::array_of(skr_inv, a.handle(), &options);
}

inline Computed solve_triangular(const Array& a, const Array& b, Triangle triangle,
                                 Transposition transposition = Transposition::none,
                                 Diagonal diagonal = Diagonal::stored) {
  const skr_triangular_options options{sizeof options, static_cast<skr_triangle>(triangle),
                                       static_cast<skr_transposition>(transposition),
                                       diagonal == Diagonal::unit ? 1 : 0};
  return detail::array_of(skr_solve_triangular, a.handle(), b.handle(), &options);
}

inline Computed det(const Array& a) { return detail::array_of(skr_det, a.handle()); }

struct LogDeterminant {
  Array sign;
  Array logarithm;
};

inline LogDeterminant slogdet(const Array& a) {
  detail::Outputs<2> found;
  check(skr_slogdet(a.handle(), found[0], found[1]));
  return {found.next(), found.next()};
}

inline Computed cholesky(const Array& a, Triangle triangle = Triangle::lower) {
  return detail::array_of(skr_cholesky, a.handle(), static_cast<skr_triangle>(triangle));
}

inline Computed cho_solve(const Array& factor, const Array& b,
                          Triangle triangle = Triangle::lower) {
  return detail::array_of(skr_cho_solve, factor.handle(), b.handle(),
                          static_cast<skr_triangle>(triangle));
}

struct Lu {
  Array p;
  Array l;
  Array u;
};

inline Lu lu(const Array& a, LuForm form = LuForm::matrix) {
  detail::Outputs<3> found;
  check(skr_lu(a.handle(), static_cast<skr_lu_form>(form), found[0], found[1], found[2]));
  return {found.next(), found.next(), found.next()};
}

struct Qr {
  Array q;
  Array r;
};

inline Qr qr(const Array& a, Basis basis = Basis::reduced) {
  detail::Outputs<2> found;
  check(skr_qr(a.handle(), static_cast<skr_qr_form>(basis), found[0], found[1]));
  return {found.next(), found.next()};
}

/// Only R, which takes half the work.
inline Computed qr_r(const Array& a) {
  return detail::array_of(skr_qr, a.handle(), SKR_QR_REDUCED, nullptr);
}

struct Svd {
  Array u;
  Array s;
  Array vh;
};

inline Svd svd(const Array& a, Basis basis = Basis::reduced) {
  detail::Outputs<3> found;
  check(skr_svd(a.handle(), basis == Basis::complete ? 1 : 0, found[0], found[1], found[2]));
  return {found.next(), found.next(), found.next()};
}

inline Computed svdvals(const Array& a) {
  detail::Outputs<1> found;
  check(skr_svd(a.handle(), 0, nullptr, found[0], nullptr));
  return found.next();
}

struct Eigensystem {
  Array values;
  Array vectors;
};

/// An Array that names nothing stands for no `b`.
inline Eigensystem eigh(const Array& a, Triangle triangle = Triangle::lower, const Array& b = {}) {
  detail::Outputs<2> found;
  check(skr_eigh(a.handle(), b.handle(), static_cast<skr_triangle>(triangle), found[0], found[1]));
  return {found.next(), found.next()};
}

/// `count` of the eigenvalues from index `first`, and their vectors.
inline Eigensystem eigh_part(const Array& a, std::int64_t first, std::int64_t count,
                             Triangle triangle = Triangle::lower, const Array& b = {}) {
  detail::Outputs<2> found;
  check(skr_eigh_part(a.handle(), b.handle(), static_cast<skr_triangle>(triangle), first, count,
                      found[0], found[1]));
  return {found.next(), found.next()};
}

inline Computed eigvalsh(const Array& a, Triangle triangle = Triangle::lower, const Array& b = {}) {
  detail::Outputs<1> found;
  check(skr_eigh(a.handle(), b.handle(), static_cast<skr_triangle>(triangle), found[0], nullptr));
  return found.next();
}

/// With the right eigenvectors.
inline Eigensystem eig(const Array& a) {
  detail::Outputs<2> found;
  check(skr_eig(a.handle(), found[0], nullptr, found[1]));
  return {found.next(), found.next()};
}

struct TwoSidedEigensystem {
  Array values;
  Array left;
  Array right;
};

inline TwoSidedEigensystem eig_both(const Array& a) {
  detail::Outputs<3> found;
  check(skr_eig(a.handle(), found[0], found[1], found[2]));
  return {found.next(), found.next(), found.next()};
}

inline Computed eigvals(const Array& a) {
  detail::Outputs<1> found;
  check(skr_eig(a.handle(), found[0], nullptr, nullptr));
  return found.next();
}

struct Fit {
  Array x;
  Array residuals;
  Array rank;
  Array s;
};

inline Fit lstsq(const Array& a, const Array& b, double rcond = -1) {
  detail::Outputs<4> found;
  check(skr_lstsq(a.handle(), b.handle(), rcond, found[0], found[1], found[2], found[3]));
  return {found.next(), found.next(), found.next(), found.next()};
}

inline Computed pinv(const Array& a, double rcond = -1) {
  return detail::array_of(skr_pinv, a.handle(), rcond);
}

inline Computed matrix_rank(const Array& a, double tolerance = -1) {
  return detail::array_of(skr_matrix_rank, a.handle(), tolerance);
}

/// The root of the sum of squares.
inline Computed norm(const Array& x, const Axes& axes = {}) {
  const auto options = detail::options_for<skr_norm_options>(axes);
  return detail::array_of(skr_norm, x.handle(), &options);
}

/// Of vectors along one axis, or of matrices along two. It has a name of its own, since an order
/// and an axis are both numbers.
inline Computed p_norm(const Array& x, double order, const Axes& axes = {}) {
  auto options = detail::options_for<skr_norm_options>(axes);
  options.kind = SKR_NORM_ORDER;
  options.order = order;
  return detail::array_of(skr_norm, x.handle(), &options);
}

inline Computed nuclear_norm(const Array& x, const Axes& axes = {-2, -1}) {
  auto options = detail::options_for<skr_norm_options>(axes);
  options.kind = SKR_NORM_NUCLEAR;
  return detail::array_of(skr_norm, x.handle(), &options);
}

}  // namespace linalg
}  // namespace skerry

#endif
