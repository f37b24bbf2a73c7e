// QR by Householder's reflections, and eigenvalues and singular values by Jacobi's rotations, on a
// matrix that one thread holds as in tiny_solvers.hpp.
//
// A rotation also swaps its two columns, and rounds take the even and the odd neighbours by turns.
// Every pair then meets once in n rounds, though the code has only n - 1 rotations to unroll.
#pragma once

#include "plan/portable/tiny_solvers.hpp"

namespace skr::portable::linalg {

constexpr int most_sweeps = 40;
/// The square of the share of a matrix that no result can show.
constexpr f64 negligible = 1e-40;
/// The square of the cosine at which columns count as orthogonal, for each row.
template <class T>
inline constexpr f64 orthogonal = same<Real<T>, f32> ? 0x1p-56 : 0x1p-104;

template <class T, class Size>
struct Reflections {
  using W = Wide<T>;

  /// Leaves R in the matrix's upper triangle, and each v below it.
  explicit Reflections(Held<T, Size>& matrix) : a(matrix) {  // NOLINT(*-member-init)
    SKR_UNROLLED
    for (int k = 0; k < a.steps(); ++k) {
      make(k);
      SKR_UNROLLED
      for (int j = k + 1; j < a.size.columns; ++j) {
        reflect(k, conjugate(tau[k]), [&](int i) -> W& { return a.at[i][j]; });
      }
    }
  }

  void make(int k) {
    f64 below = 0;
    SKR_UNROLLED
    for (int i = k + 1; i < a.size.rows; ++i) {
      below = greater_of(below, greater_part(a.at[i][k]));
    }
    const f64 scale = Reflector<W>::scale_for(a.at[k][k], below);
    f64 squares = 0;
    SKR_UNROLLED
    for (int i = k + 1; i < a.size.rows; ++i) {
      squares += squared_size(a.at[i][k] * scale);
    }
    const Reflector<W> reflector(a.at[k][k], scale, squares, below == 0);
    tau[k] = reflector.tau;
    a.at[k][k] = reflector.top;
    SKR_UNROLLED
    for (int i = k + 1; i < a.size.rows; ++i) {
      a.at[i][k] = reflector.element_for(a.at[i][k]);
    }
  }

  template <class Column>
  void reflect(int k, W scale, const Column& x) const {
    W along = x(k);
    SKR_UNROLLED
    for (int i = k + 1; i < a.size.rows; ++i) {
      along = along + conjugate(a.at[i][k]) * x(i);
    }
    along = along * scale;
    x(k) = x(k) - along;
    SKR_UNROLLED
    for (int i = k + 1; i < a.size.rows; ++i) {
      x(i) = x(i) - a.at[i][k] * along;
    }
  }

  /// Stores `width` columns of Q, negating those whose bits are set in `flips`.
  void store_q(const Matrices& to, i64 item, i64 width, u32 flips) const {
    SKR_ROLLED
    for (int j = 0; j < width; ++j) {
      W x[Size::most_rows];
      SKR_UNROLLED
      for (int i = 0; i < a.size.rows; ++i) {
        x[i] = number<W>(i != j ? 0 : (flips >> j & 1) != 0 ? -1 : 1);
      }
      SKR_UNROLLED
      for (int k = a.steps() - 1; k >= 0; --k) {
        if (k <= j) {
          reflect(k, tau[k], [&](int i) -> W& { return x[i]; });
        }
      }
      SKR_UNROLLED
      for (int i = 0; i < a.size.rows; ++i) {
        to.set<T>(item, i, j, x[i]);
      }
    }
  }

  Held<T, Size>& a;
  W tau[Size::most_columns];
};

struct TinyQr {
  template <class T, class Size>
  static Cause run(const Problem& problem, Share share, Size size) {
    Held<T, Size> a(problem.a, share.item, size);
    const Reflections<T, Size> reflections(a);
    if (problem.results[0].exists()) {
      reflections.store_q(problem.results[0], share.item, problem.width, 0);
    }
    bool fits = true;
    if (problem.results[2].exists()) {
      a.each([&](int i, int j) {
        problem.results[1].set<T>(share.item, i, j, a.at[i][j]);
        fits &= is_finite(cast<T>(a.at[i][j]));
        if (i == j) {
          problem.results[2].set<T>(share.item, i, 0, reflections.tau[j]);
        }
      });
    } else {
      fits = a.store_upper(problem.results[1], share.item, problem.width);
    }
    return !a.was_finite ? Cause::NotFinite : fits ? Cause::None : Cause::Overflow;
  }
};

template <class W>
struct Rotation {
  /// The one that makes [[alpha, gamma], [conj(gamma), beta]] diagonal, if `is_needed`.
  Rotation(f64 alpha, f64 beta, W gamma, bool is_needed) {
    if (is_needed) {
      const f64 gap = (beta - alpha) / 2;
      const f64 square = squared_size(gamma);
      const f64 slope = 1 / (gap + copysign(sqrt(gap * gap + square), gap));
      shift = slope * square;
      cosine = 1 / sqrt(1 + slope * shift);
      sine = gamma * (slope * cosine);
    }
  }

  /// Rotates and swaps two elements of a row.
  void turn(W& p, W& q) const {
    const W first = p * sine + q * cosine;
    q = p * cosine - q * conjugate(sine);
    p = first;
  }

  /// The same from the left, on two of a column.
  void turn_rows(W& p, W& q) const {
    const W first = p * conjugate(sine) + q * cosine;
    q = p * cosine - q * sine;
    p = first;
  }

  f64 cosine = 1;
  W sine{};
  f64 shift = 0;  ///< from alpha to beta
};

/// What both of Jacobi's methods have: a matrix scaled to about 1, and the rotations so far.
template <class T, class Size>
struct Rotated : Held<T, Size> {
  using W = Wide<T>;
  using Held<T, Size>::at;
  using Held<T, Size>::size;

  Rotated(const Matrices& from, i64 item, Size extents,
          bool wants_vectors)  // NOLINT(*-member-init)
      : Held<T, Size>(from, item, extents), has_vectors(wants_vectors) {
    f64 most = 0;
    this->each([&](int i, int j) { most = greater_of(most, greater_part(at[i][j])); });
    exponent = exponent_of(most);
    const f64 scale = two_to(-exponent);
    least = negligible * (most * scale) * (most * scale);
    this->each([&](int i, int j) {
      at[i][j] = at[i][j] * scale;
      if (i < size.columns) {
        vectors[i][j] = number<W>(i == j ? 1 : 0);
      }
    });
  }

  /// Calls `visit(p)` for each pair of p and p + 1 in n rounds.
  template <class Visit>
  void sweep(const Visit& visit) {
    SKR_ROLLED
    for (int round = 0; round < size.columns; ++round) {
      if constexpr (Size::is_constant) {
        SKR_UNROLLED
        for (int p = 0; p + 1 < size.columns; ++p) {
          if (p % 2 == parity) {
            visit(p);
          }
        }
      } else {
        for (int p = parity; p + 1 < size.columns; p += 2) {
          visit(p);
        }
      }
      parity = 1 - parity;
    }
  }

  template <class Move>
  void move_vectors(int p, const Move& move) {
    if (has_vectors) {
      SKR_UNROLLED
      for (int i = 0; i < size.columns; ++i) {
        move(vectors[i][p], vectors[i][p + 1]);
      }
    }
  }

  /// Scales a value back and stores it. False if it overflows.
  bool store_value(const Matrices& to, i64 item, int place, f64 value) const {
    const auto scaled = Real<T>(value * two_to(exponent));
    to.at<Real<T>>(item, place, 0) = scaled;
    return is_finite(scaled);
  }

  Cause verdict(bool has_converged, bool fits) const {
    return !this->was_finite ? Cause::NotFinite
           : !has_converged  ? Cause::NoConvergence
           : fits            ? Cause::None
                             : Cause::Overflow;
  }

  const bool has_vectors;
  i32 exponent;
  f64 least;  ///< a square that is negligible
  int parity = 0;
  W vectors[Size::most_columns][Size::most_columns];
};

/// Only the lower triangle is kept up.
struct TinyEigh {
  template <class T, class Size>
  static Cause run(const Problem& problem, Share share, Size size) {
    using W = Wide<T>;
    Rotated<T, Size> a(problem.a, share.item, size, problem.results[1].exists());
    const auto matters = [&](int i, int j) {
      return squared_size(a.at[i][j]) >
             greater_of(a.least, orthogonal<T> / 4 * fabs(re(a.at[i][i]) * re(a.at[j][j])));
    };
    const auto is_diagonal = [&] {
      bool any = false;
      a.each([&](int i, int j) { any |= i > j && matters(i, j); });
      return !any;
    };
    const auto rotate = [&](int p) {
      const f64 alpha = re(a.at[p][p]);
      const f64 beta = re(a.at[p + 1][p + 1]);
      const Rotation<W> rotation(alpha, beta, conjugate(a.at[p + 1][p]), matters(p + 1, p));
      a.at[p][p] = number<W>(beta + rotation.shift);
      a.at[p + 1][p + 1] = number<W>(alpha - rotation.shift);
      a.at[p + 1][p] = W{};
      SKR_UNROLLED
      for (int k = 0; k < size.rows; ++k) {
        if (k < p) {
          rotation.turn_rows(a.at[p][k], a.at[p + 1][k]);
        } else if (k > p + 1) {
          rotation.turn(a.at[k][p], a.at[k][p + 1]);
        }
      }
      a.move_vectors(p, [&](W& x, W& y) { rotation.turn(x, y); });
    };
    int sweeps = 0;
    for (; a.was_finite && sweeps < most_sweeps && !is_diagonal(); ++sweeps) {
      a.sweep(rotate);
    }
    bool fits = true;
    SKR_UNROLLED
    for (int j = 0; j < size.rows; ++j) {
      const f64 value = re(a.at[j][j]);
      int place = 0;
      SKR_UNROLLED
      for (int k = 0; k < size.rows; ++k) {
        place += (k < j ? re(a.at[k][k]) <= value : re(a.at[k][k]) < value) ? 1 : 0;
      }
      fits &= a.store_value(problem.results[0], share.item, place, value);
      SKR_UNROLLED
      for (int i = 0; i < (a.has_vectors ? size.rows : 0); ++i) {
        problem.results[1].set<T>(share.item, i, place, a.vectors[i][j]);
      }
    }
    return a.verdict(sweeps < most_sweeps, fits);
  }
};

/// Rotations make the columns orthogonal. U comes from reflecting them, in order of length, so that
/// it is orthonormal even where they are zero.
struct TinySvd {
  template <class T, class Size>
  static f64 length_of(const Rotated<T, Size>& a, int j) {
    f64 most = 0;
    SKR_UNROLLED
    for (int i = 0; i < a.size.rows; ++i) {
      most = greater_of(most, greater_part(a.at[i][j]));
    }
    const i32 exponent = exponent_of(most);
    f64 squares = 0;
    SKR_UNROLLED
    for (int i = 0; i < a.size.rows; ++i) {
      squares += squared_size(a.at[i][j] * two_to(-exponent));
    }
    return sqrt(squares) * two_to(exponent);
  }

  template <class T, class Size>
  static Cause run(const Problem& problem, Share share, Size size) {
    using W = Wide<T>;
    Rotated<T, Size> a(problem.a, share.item, size, problem.results[2].exists());
    const auto move = [&](int p, const auto& how) {
      SKR_UNROLLED
      for (int i = 0; i < size.rows; ++i) {
        how(a.at[i][p], a.at[i][p + 1]);
      }
      a.move_vectors(p, how);
    };
    bool has_turned = true;
    const auto rotate = [&](int p) {
      f64 alpha = 0;
      f64 beta = 0;
      W gamma{};
      SKR_UNROLLED
      for (int i = 0; i < size.rows; ++i) {
        alpha += squared_size(a.at[i][p]);
        beta += squared_size(a.at[i][p + 1]);
        gamma = gamma + conjugate(a.at[i][p]) * a.at[i][p + 1];
      }
      const bool is_needed = alpha > a.least && beta > a.least &&
                             squared_size(gamma) > orthogonal<T> * size.rows * alpha * beta;
      has_turned |= is_needed;
      const Rotation<W> rotation(alpha, beta, gamma, is_needed);
      move(p, [&](W& x, W& y) { rotation.turn(x, y); });
    };
    for (int sweeps = 0; has_turned && sweeps < most_sweeps; ++sweeps) {
      has_turned = false;
      a.sweep(rotate);
    }

    f64 lengths[Size::most_columns];
    SKR_UNROLLED
    for (int j = 0; j < size.columns; ++j) {
      lengths[j] = length_of(a, j);
    }
    // Equals are swapped too, which undoes the one sweep that a diagonal matrix takes.
    a.sweep([&](int p) {
      const bool does = lengths[p] <= lengths[p + 1];
      exchange_if(does, lengths[p], lengths[p + 1]);
      move(p, [&](W& x, W& y) { exchange_if(does, x, y); });
    });
    bool fits = true;
    SKR_UNROLLED
    for (int j = 0; j < size.columns; ++j) {
      fits &= a.store_value(problem.results[1], share.item, j, lengths[j]);
    }
    if (a.has_vectors) {
      const Reflections<T, Size> reflections(a);
      u32 flips = 0;
      a.each([&](int i, int j) {
        flips |= i == j && re(a.at[i][j]) < 0 ? 1U << j : 0;
        if (i < size.columns) {
          problem.results[2].set<T>(share.item, j, i, conjugate(a.vectors[i][j]));
        }
      });
      reflections.store_q(problem.results[0], share.item, problem.width, flips);
    }
    return a.verdict(!has_turned, fits);
  }
};

}  // namespace skr::portable::linalg
