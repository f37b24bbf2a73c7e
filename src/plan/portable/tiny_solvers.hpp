// Elimination and substitution on a matrix that one thread holds, always in double precision.
//
// `Size` is one of the two kinds of extents, which give the same bits. With constant ones a GPU
// unrolls every loop, so the matrix stays in registers as long as no index depends on its values.
#pragma once

#include "plan/portable/matrices.hpp"

// A kernel's source starts by defining these as pragmas.
#ifndef __CUDACC__
#define SKR_UNROLLED
#define SKR_ROLLED
#endif

namespace skr::portable::linalg {

template <int most>
struct Extents {
  static constexpr bool is_constant = false;
  static constexpr int most_rows = most;
  static constexpr int most_columns = most;
  int rows;
  int columns;
};

template <int m, int n>
struct ConstantExtents {
  ConstantExtents(int /*rows*/, int /*columns*/) {}

  static constexpr bool is_constant = true;
  static constexpr int most_rows = m;
  static constexpr int most_columns = n;
  static constexpr int rows = m;
  static constexpr int columns = n;
};

/// What one thread does: a matrix of the batch, and for a solver some of b's columns.
struct Share {
  i64 item;
  i64 first;
  i64 end;
};

template <class X>
inline void exchange_if(bool does, X& a, X& b) {
  const X first = does ? b : a;
  b = does ? a : b;
  a = first;
}

template <class T, class Size>
struct Held {
  using W = Wide<T>;

  // NOLINTNEXTLINE(*-member-init): only the part that is loaded is read
  Held(const Matrices& from, i64 item, Size extents) : size(extents) {
    if (from.form == Form::Whole && !from.conjugates) {
      load([&](int i, int j) { return from.at<T>(item, i, j); });
    } else {
      load([&](int i, int j) { return from.get<T>(item, i, j); });
    }
  }

  template <class Visit>
  void each(const Visit& visit) const {
    SKR_UNROLLED
    for (int i = 0; i < size.rows; ++i) {
      SKR_UNROLLED
      for (int j = 0; j < size.columns; ++j) {
        visit(i, j);
      }
    }
  }

  template <class Element>
  void load(const Element& element) {
    bool all = true;
    each([&](int i, int j) {
      at[i][j] = cast<W>(element(i, j));
      all &= is_finite(at[i][j]);
    });
    was_finite = all;
  }

  int steps() const { return size.rows < size.columns ? size.rows : size.columns; }

  /// Stores `height` rows of the upper triangle, and says whether they are finite as T.
  bool store_upper(const Matrices& to, i64 item, i64 height) const {
    bool all = true;
    each([&](int i, int j) {
      if (i < height) {
        to.set<T>(item, i, j, i <= j ? at[i][j] : W{});
        all &= i > j || is_finite(cast<T>(at[i][j]));
      }
    });
    return all;
  }

  /// Solves in place with one triangle, for a few columns abreast.
  template <bool is_upper, int count>
  void substitute(W (*x)[count], bool has_unit_diagonal) const {
    SKR_UNROLLED
    for (int step = 0; step < size.rows; ++step) {
      const int i = is_upper ? size.rows - 1 - step : step;
      W rest[count];
      for (int c = 0; c < count; ++c) {
        rest[c] = x[i][c];
      }
      SKR_UNROLLED
      for (int earlier = 0; earlier < step; ++earlier) {
        const int j = is_upper ? size.rows - 1 - earlier : earlier;
        for (int c = 0; c < count; ++c) {
          rest[c] = rest[c] - at[i][j] * x[j][c];
        }
      }
      for (int c = 0; c < count; ++c) {
        x[i][c] = has_unit_diagonal ? rest[c] : rest[c] / at[i][i];
      }
    }
  }

  Size size;
  bool was_finite;
  W at[Size::most_rows][Size::most_columns];
};

/// L below the diagonal and U from it up, with the largest element of each column as its pivot.
template <class T, class Size>
struct Eliminated : Held<T, Size> {
  using Held<T, Size>::at;
  using Held<T, Size>::size;

  // NOLINTNEXTLINE(*-member-init): as above
  Eliminated(const Matrices& from, i64 item, Size extents) : Held<T, Size>(from, item, extents) {
    SKR_UNROLLED
    for (int i = 0; i < size.rows; ++i) {
      origin[i] = i;
    }
    SKR_UNROLLED
    for (int k = 0; k < this->steps(); ++k) {
      bring_up_pivot(k);
      const Wide<T> pivot = rough_size(at[k][k]) == 0 ? number<Wide<T>>(1) : at[k][k];
      SKR_UNROLLED
      for (int i = k + 1; i < size.rows; ++i) {
        const Wide<T> factor = at[i][k] / pivot;
        at[i][k] = factor;
        SKR_UNROLLED
        for (int j = k + 1; j < size.columns; ++j) {
          at[i][j] = at[i][j] - factor * at[k][j];
        }
      }
    }
  }

  void bring_up_pivot(int k) {
    int best = k;
    f64 most = rough_size(at[k][k]);
    SKR_UNROLLED
    for (int i = k + 1; i < size.rows; ++i) {
      const f64 own = rough_size(at[i][k]);
      best = own > most ? i : best;
      most = greater_of(own, most);
    }
    is_odd = is_odd != (best != k);
    const auto exchange = [&](bool does, int i) {
      exchange_if(does, origin[k], origin[i]);
      SKR_UNROLLED
      for (int j = 0; j < size.columns; ++j) {
        exchange_if(does, at[k][j], at[i][j]);
      }
    };
    if constexpr (Size::is_constant) {
      SKR_UNROLLED
      for (int i = k + 1; i < size.rows; ++i) {
        exchange(i == best, i);
      }
    } else {
      exchange(true, best);
    }
  }

  Cause judge_pivots() const {
    Cause worst = this->was_finite ? Cause::None : Cause::NotFinite;
    SKR_UNROLLED
    for (int k = 0; k < size.rows; ++k) {
      f64 noise = 0;
      SKR_UNROLLED
      for (int j = 0; j < k; ++j) {
        noise += lost_share * rough_size(at[k][j]) * rough_size(at[j][k]);
      }
      const Cause own = judge_pivot(at[k][k], noise);
      worst = own < worst ? own : worst;
    }
    return worst;
  }

  int origin[Size::most_rows];  ///< which of the matrix's rows each row came from
  bool is_odd = false;
};

/// Solves for the share's columns, `count` at a time while there are so many. Row i of a column
/// starts as row `source(i)` of b.
template <class T, int count, class Size, class Source, class Substitute>
inline void solve_columns(const Problem& problem, Share share, Size size, const Source& source,
                          const Substitute& substitute) {
  const bool inverts = problem.b.form == Form::Identity;
  SKR_ROLLED
  for (; share.first + count <= share.end; share.first += count) {
    Wide<T> x[Size::most_rows][count];
    SKR_UNROLLED
    for (int i = 0; i < size.rows; ++i) {
      for (int c = 0; c < count; ++c) {
        const i64 j = share.first + c;
        x[i][c] = inverts ? number<Wide<T>>(source(i) == j ? 1 : 0)
                          : cast<Wide<T>>(problem.b.at<T>(share.item, source(i), j));
      }
    }
    substitute(x);
    SKR_UNROLLED
    for (int i = 0; i < size.rows; ++i) {
      for (int c = 0; c < count; ++c) {
        problem.results[0].at<T>(share.item, i, share.first + c) = cast<T>(x[i][c]);
      }
    }
  }
  if constexpr (count > 1) {
    solve_columns<T, 1>(problem, share, size, source, substitute);
  }
}

/// One column is a chain of dependent steps, which a GPU hides among its threads.
template <class T>
#ifdef __CUDACC__
inline constexpr int abreast = 1;
#else
inline constexpr int abreast = is_real<T> ? 4 : 1;
#endif

struct TinySolve {
  template <class T, class Size>
  static Cause run(const Problem& problem, Share share, Size size) {
    const Eliminated<T, Size> lu(problem.a, share.item, size);
    solve_columns<T, abreast<T>>(
        problem, share, size, [&](int i) { return lu.origin[i]; },
        [&](auto* x) {
          lu.template substitute<false>(x, true);
          lu.template substitute<true>(x, false);
        });
    return lu.judge_pivots();
  }
};

struct TinyTriangular {
  template <class T, class Size>
  static Cause run(const Problem& problem, Share share, Size size) {
    const Held<T, Size> a(problem.a, share.item, size);
    const bool is_unit = problem.a.has_unit_diagonal();
    solve_columns<T, abreast<T>>(
        problem, share, size, [](int i) { return i; },
        [&](auto* x) {
          problem.a.is_upper() ? a.template substitute<true>(x, is_unit)
                               : a.template substitute<false>(x, is_unit);
        });
    bool has_zero = false;
    SKR_UNROLLED
    for (int k = 0; k < size.rows; ++k) {
      has_zero |= rough_size(a.at[k][k]) == 0;
    }
    return !a.was_finite ? Cause::NotFinite : has_zero ? Cause::Singular : Cause::None;
  }
};

struct TinyCholesky {
  template <class T, class Size>
  static Cause run(const Problem& problem, Share share, Size size) {
    Held<T, Size> a(problem.a, share.item, size);
    bool is_positive = true;
    SKR_UNROLLED
    for (int j = 0; j < size.rows; ++j) {
      f64 root = 1;
      SKR_UNROLLED
      for (int i = j; i < size.rows; ++i) {
        Wide<T> rest = a.at[i][j];
        SKR_UNROLLED
        for (int k = 0; k < j; ++k) {
          rest = rest - a.at[i][k] * conjugate(a.at[j][k]);
        }
        if (i == j) {
          is_positive &= re(rest) > 0;
          root = sqrt(re(rest));
        }
        a.at[i][j] = i == j ? number<Wide<T>>(root) : rest / root;
      }
    }
    a.each([&](int i, int j) {
      problem.results[0].set<T>(share.item, i, j, i >= j ? a.at[i][j] : Wide<T>{});
    });
    return !a.was_finite ? Cause::NotFinite : is_positive ? Cause::None : Cause::Indefinite;
  }
};

struct TinyDeterminant {
  template <class T, class Size>
  static Cause run(const Problem& problem, Share share, Size size) {
    const Eliminated<T, Size> lu(problem.a, share.item, size);
    Determinant<T> determinant;
    SKR_UNROLLED
    for (int k = 0; k < size.rows; ++k) {
      determinant.multiply(lu.at[k][k], k == 0 && lu.is_odd);
    }
    if (!lu.was_finite) {
      determinant.spoil();
    }
    determinant.store(problem, share.item);
    return Cause::None;
  }
};

struct TinyLu {
  template <class T, class Size>
  static Cause run(const Problem& problem, Share share, Size size) {
    const Eliminated<T, Size> lu(problem.a, share.item, size);
    lu.each([&](int i, int j) {
      if (j == 0) {
        problem.results[0].at<i64>(share.item, lu.origin[i], 0) = i;
      }
      if (j < lu.steps()) {
        problem.results[1].set<T>(share.item, i, j,
                                  i > j ? lu.at[i][j] : number<Wide<T>>(i == j ? 1 : 0));
      }
    });
    const bool fits = lu.store_upper(problem.results[2], share.item, lu.steps());
    return !lu.was_finite ? Cause::NotFinite : fits ? Cause::None : Cause::Overflow;
  }
};

}  // namespace skr::portable::linalg
