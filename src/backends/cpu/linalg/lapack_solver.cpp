// Each matrix is copied to columns for LAPACK, which is when it is checked for NaN, and its results
// are copied back, which is when they are checked for overflow.
#include "backends/cpu/linalg/lapack_solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "backends/cpu/linalg/matrix_copy.hpp"

namespace skr::cpu {
namespace {

namespace la = portable::linalg;

/// A plan, and the copy of one of its matrices.
template <class T>
struct Desk {
  using R = la::Real<T>;
  static constexpr DType type = dtype_of<T>();

  Desk(const LinalgPlan& given, T* room)
      : plan(&given),
        m(static_cast<int>(given.rows)),
        n(static_cast<int>(given.columns)),
        k(static_cast<int>(given.steps())),
        w(static_cast<int>(given.width)),
        a(room) {}

  bool wants(int result) const { return plan->results[result].exists(); }

  bool load(int64_t item) const {
    return copy_matrix(type, matrix_of(plan->a, item, type), Matrices::of_columns(a, m, n), m, n);
  }

  bool load_b(int64_t item, T* b, int leading) const {
    return copy_matrix(type, matrix_of(plan->b, item, type), Matrices::of_columns(b, leading, w), m,
                       w);
  }

  /// True if the result is finite, or isn't wanted.
  bool store(int result, int64_t item, void* from, int leading, Form form = Form::Whole) const {
    const auto [kind, rows, columns, axes] = plan->result_kinds()[result];
    return !wants(result) ||
           copy_matrix(kind, Matrices::of_columns(from, leading, columns).as(form),
                       matrix_of(plan->results[result], item, kind), rows, columns);
  }

  Cause judge_pivots() const {
    const Matrices lu = Matrices::of_columns(a, n, n);
    Cause worst = Cause::None;
    for (int64_t j = 0; j < n; ++j) {
      // No multiplier's size is above 2, which gives a bound from contiguous memory.
      const T* column = a + j * n;
      std::array<double, 4> sums{};
      for (int64_t i = 0; i < j; i += 4) {
        for (int64_t lane = 0; lane < 4; ++lane) {
          sums[lane] += i + lane < j ? la::rough_size(column[i + lane]) : 0;
        }
      }
      const double bound = 2 * la::lost_share * (sums[0] + sums[1] + sums[2] + sums[3]);
      if (la::judge_pivot(column[j], bound) != Cause::None) {
        worst = std::min(worst, la::judge_pivot(column[j], la::noise_in_pivot<T>(lu, 0, j, 0, 1)));
      }
    }
    return worst;
  }

  const LinalgPlan* plan;
  int m;
  int n;
  int k;
  int w;
  T* a;
};

Cause unless_it_overflows(bool fits) { return fits ? Cause::None : Cause::Overflow; }

template <class T>
class Maker {
 public:
  using R = la::Real<T>;
  static constexpr bool is_real = portable::is_real<T>;

  Maker(const LinalgPlan& plan, const Lapack& lapack,
        const std::function<std::byte*(size_t)>& allocate)
      : plan_(plan), lapack_(lapack), allocate_(allocate) {}

  LapackSolver make() const {
    switch (plan_.routine) {
      case Routine::Solve: return solve();
      case Routine::Triangular: return triangular();
      case Routine::Cholesky: return cholesky();
      case Routine::Determinant: return determinant();
      case Routine::Lu: return lu();
      case Routine::Qr: return qr();
      case Routine::Svd: return svd();
      case Routine::Eigh: return eigh();
      case Routine::EighPart: return eigh_part();
      case Routine::Eig: return eig();
      case Routine::LeastSquares: return least_squares();
    }
    fail_for_lack_of_code();
  }

 private:
  template <class X = T>
  X* take(int64_t rows, int64_t columns = 1) const {
    return reinterpret_cast<X*>(
        allocate_(static_cast<size_t>(std::max<int64_t>(rows * columns, 1)) * sizeof(X)));
  }

  Desk<T> desk(int64_t least_columns = 0) const {
    return {plan_, take(plan_.rows, std::max(plan_.columns, least_columns))};
  }

  LapackRoutine find(const char* name, const char* complex_name = nullptr) const {
    return lapack_.find(is_real || complex_name == nullptr ? name : complex_name, plan_.type);
  }

  /// The length that a query gave. A float may have rounded it down, and the best length for a thin
  /// matrix can overflow where the least doesn't.
  template <class X>
  static int length_from(X answer, int64_t least = 1) {
    const double asked = std::ceil(la::re(answer) * (1 + 0x1p-22));
    return static_cast<int>(
        std::clamp<double>(asked, static_cast<double>(least), std::numeric_limits<int>::max()));
  }

  /// Gives `call(work, length)` the work array that it asks for.
  template <class Call>
  auto with_work(int64_t least, const Call& call) const {
    T answer{};
    call(&answer, -1);
    const int length = length_from(answer, least);
    return [call, length, work = take(length)] { return call(work, length); };
  }

  LapackSolver solve() const {
    const Desk<T> d = desk();
    return [d, b = take(d.n, d.w), pivots = take<int>(d.n), getrf = find("getrf"),
            getrs = find("getrs")](int64_t item) {
      if (!d.load(item)) {
        return Cause::NotFinite;
      }
      getrf(d.n, d.n, d.a, d.n, pivots);
      const Cause cause = d.judge_pivots();
      if (cause == Cause::None) {
        d.load_b(item, b, d.n);
        getrs('N', d.n, d.w, d.a, d.n, pivots, b, d.n);
        d.store(0, item, b, d.n);
      }
      return cause;
    };
  }

  LapackSolver triangular() const {
    const bool copies = !BlasTriangle(plan_.a, plan_.rows).usable;
    const Desk<T> d = copies ? desk() : Desk<T>(plan_, nullptr);
    return [d, copies, b = take(d.n, d.w), trtrs = find("trtrs")](int64_t item) {
      const Matrices given = matrix_of(d.plan->a, item, d.type);
      if (!(copies ? d.load(item) : copy_matrix(d.type, given, {}, d.n, d.n))) {
        return Cause::NotFinite;
      }
      const Matrices a = copies ? Matrices::of_columns(d.a, d.n, d.n).as(given.form) : given;
      for (int j = 0; j < d.n; ++j) {
        if (la::rough_size(a.get<T>(0, j, j)) == 0) {
          return Cause::Singular;
        }
      }
      const BlasTriangle blas(a, d.n);
      d.load_b(item, b, d.n);
      trtrs(blas.is_upper ? 'U' : 'L',
            (is_real ? "NTT" : "NTC")[static_cast<int>(blas.transposition)],
            a.has_unit_diagonal() ? 'U' : 'N', d.n, d.w, static_cast<T*>(a.data),
            static_cast<int>(blas.leading), b, d.n);
      d.store(0, item, b, d.n);
      return Cause::None;
    };
  }

  LapackSolver cholesky() const {
    return [d = desk(), potrf = find("potrf")](int64_t item) {
      if (!d.load(item)) {
        return Cause::NotFinite;
      }
      return potrf('L', d.n, d.a, d.n) == 0 && d.store(0, item, d.a, d.n, Form::Lower)
                 ? Cause::None
                 : Cause::Indefinite;
    };
  }

  LapackSolver determinant() const {
    return [d = desk(), pivots = take<int>(plan_.rows), getrf = find("getrf")](int64_t item) {
      const bool is_finite = d.load(item);
      if (is_finite) {
        getrf(d.n, d.n, d.a, d.n, pivots);
      }
      Matrices factors = Matrices::of_columns(d.a, d.n, d.n);
      factors.batch_stride = 0;
      la::Determinant<T>::store(*d.plan, item, factors, pivots, is_finite);
      return Cause::None;
    };
  }

  LapackSolver lu() const {
    return [d = desk(), pivots = take<int>(plan_.steps()), getrf = find("getrf")](int64_t item) {
      if (!d.load(item)) {
        return Cause::NotFinite;
      }
      getrf(d.m, d.n, d.a, d.m, pivots);
      for (int64_t i = 0; i < d.m; ++i) {
        d.plan->results[0].template at<int64_t>(item, i, 0) = la::place_of_row(i, pivots, d.k);
      }
      return unless_it_overflows(d.store(1, item, d.a, d.m, Form::UnitLower) &&
                                 d.store(2, item, d.a, d.m, Form::Upper));
    };
  }

  LapackSolver qr() const {
    const Desk<T> d = desk(plan_.results[0].exists() ? plan_.width : 0);
    T* tau = take(d.k);
    const auto reflect = with_work(d.n, [=, geqrf = find("geqrf")](T* work, int length) {
      return geqrf(d.m, d.n, d.a, d.m, tau, work, length);
    });
    const auto form_q = with_work(d.w, [=, orgqr = find("orgqr", "ungqr")](T* work, int length) {
      return d.wants(0) ? orgqr(d.m, d.w, d.k, d.a, d.m, tau, work, length) : 0;
    });
    return [=](int64_t item) {
      if (!d.load(item)) {
        return Cause::NotFinite;
      }
      reflect();
      if (!d.store(1, item, d.a, d.m, d.wants(2) ? Form::Whole : Form::Upper)) {
        return Cause::Overflow;
      }
      d.store(2, item, tau, d.k);
      form_q();
      return unless_it_overflows(d.store(0, item, d.a, d.m));
    };
  }

  LapackSolver svd() const {
    const Desk<T> d = desk();
    const int64_t k = d.k;
    const char job = !d.wants(0) ? 'N' : d.w == d.n ? 'S' : 'A';
    R* s = take<R>(k);
    T* u = take(d.wants(0) ? d.m : 0, d.w);
    T* vh = take(d.wants(0) ? k : 0, k);
    R* reals = take<R>(is_real ? 0 : k, job == 'N' ? 7 : std::max(5 * k + 7, 2 * (d.m + k) + 1));
    int* integers = take<int>(8, k);
    const auto factor = with_work(3 * k + d.m, [=, gesdd = find("gesdd")](T* work, int length) {
      if constexpr (is_real) {
        return gesdd(job, d.m, d.n, d.a, d.m, s, u, d.m, vh, d.n, work, length, integers);
      } else {
        return gesdd(job, d.m, d.n, d.a, d.m, s, u, d.m, vh, d.n, work, length, reals, integers);
      }
    });
    return [=](int64_t item) {
      if (!d.load(item)) {
        return Cause::NotFinite;
      }
      if (factor() != 0) {
        return Cause::NoConvergence;
      }
      return unless_it_overflows(d.store(1, item, s, d.n) && d.store(0, item, u, d.m) &&
                                 d.store(2, item, vh, d.n));
    };
  }

  LapackSolver eigh() const {
    const Desk<T> d = desk();
    const int64_t n = d.n;
    const char job = d.wants(1) ? 'V' : 'N';
    R* values = take<R>(n);
    const auto real_count = static_cast<int>(is_real ? 0 : d.wants(1) ? 1 + n * (5 + 2 * n) : n);
    R* reals = take<R>(real_count);
    const auto integer_count = static_cast<int>(3 + 5 * n);
    int* integers = take<int>(integer_count);
    const auto factor = with_work(1, [=, syevd = find("syevd", "heevd")](T* work, int length) {
      if constexpr (is_real) {
        return syevd(job, 'L', d.n, d.a, d.n, values, work, length, integers, integer_count);
      } else {
        return syevd(job, 'L', d.n, d.a, d.n, values, work, length, reals, real_count, integers,
                     integer_count);
      }
    });
    return [=](int64_t item) {
      if (!d.load(item)) {
        return Cause::NotFinite;
      }
      if (factor() != 0) {
        return Cause::NoConvergence;
      }
      return unless_it_overflows(d.store(0, item, values, d.n) && d.store(1, item, d.a, d.n));
    };
  }

  /// By the upper triangle, as in numo-linalg, so that the vectors have the signs that it gives.
  LapackSolver eigh_part() const {
    const Desk<T> d = desk();
    const char job = d.wants(1) ? 'V' : 'N';
    const int first = static_cast<int>(plan_.first) + 1;
    R* values = take<R>(d.n);
    T* vectors = take(d.wants(1) ? d.n : 0, d.w);
    R* reals = take<R>(is_real ? 0 : 24, d.n);
    int* integers = take<int>(10, d.n);
    int* supports = take<int>(2, d.n);
    int* found = take<int>(1);
    const auto factor = with_work(1, [=, syevr = find("syevr", "heevr")](T* work, int length) {
      const auto with_room = [&](auto... room) {
        return syevr(job, 'I', 'U', d.n, d.a, d.n, R{0}, R{0}, first, first + d.w - 1, R{0}, found,
                     values, vectors, d.n, supports, work, length, room..., integers, 10 * d.n);
      };
      if constexpr (is_real) {
        return with_room();
      } else {
        return with_room(reals, 24 * d.n);
      }
    });
    return [=](int64_t item) {
      if (!d.load(item)) {
        return Cause::NotFinite;
      }
      if (factor() != 0 || *found != d.w) {
        return Cause::NoConvergence;
      }
      return unless_it_overflows(d.store(0, item, values, d.w) && d.store(1, item, vectors, d.n));
    };
  }

  LapackSolver eig() const {
    const Desk<T> d = desk();
    const std::array jobs{d.wants(1) ? 'V' : 'N', d.wants(2) ? 'V' : 'N'};
    const std::array vectors{take(d.wants(1) ? d.n : 0, d.n), take(d.wants(2) ? d.n : 0, d.n)};
    T* values = take(d.n);
    R* reals = take<R>(2, d.n);  // a real matrix's imaginary parts, or else room to work
    const auto factor = with_work(1, [=, geev = find("geev")](T* work, int length) {
      if constexpr (is_real) {
        return geev(jobs[0], jobs[1], d.n, d.a, d.n, values, reals, vectors[0], d.n, vectors[1],
                    d.n, work, length);
      } else {
        return geev(jobs[0], jobs[1], d.n, d.a, d.n, values, vectors[0], d.n, vectors[1], d.n, work,
                    length, reals);
      }
    });
    return [=](int64_t item) {
      if (!d.load(item)) {
        return Cause::NotFinite;
      }
      if (factor() != 0) {
        return Cause::NoConvergence;
      }
      if constexpr (is_real) {
        return unless_it_overflows(store_pairs(d, item, values, reals, vectors));
      } else {
        return unless_it_overflows(d.store(0, item, values, d.n) &&
                                   d.store(1, item, vectors[0], d.n) &&
                                   d.store(2, item, vectors[1], d.n));
      }
    };
  }

  static bool store_pairs(const Desk<T>& d, int64_t item, const R* re, const R* im,
                          const std::array<T*, 2>& vectors) {
    const Matrices* results = d.plan->results;
    bool fits = true;
    for (int64_t j = 0; j < d.n; ++j) {
      fits &= la::is_finite(results[0].at<Complex<R>>(item, j, 0) = {re[j], im[j]});
      for (int side = 0; side < 2; ++side) {
        const Matrices packed = Matrices::of_columns(vectors[side], d.n, d.n);
        for (int64_t i = 0; i < d.n && d.wants(1 + side); ++i) {
          results[1 + side].set<Complex<R>>(item, i, j, la::unpacked<T>(packed, 0, i, j, im[j]));
        }
      }
    }
    return fits;
  }

  LapackSolver least_squares() const {
    const Desk<T> d = desk();
    const int leading = std::max(d.m, d.n);
    const R rcond = std::max(static_cast<R>(plan_.rcond), std::numeric_limits<R>::denorm_min());
    T* b = take(leading, d.w);
    R* s = take<R>(d.k);
    int* rank = take<int>(1);
    const auto call = [=, gelsd = find("gelsd")](T* work, int length, [[maybe_unused]] R* reals,
                                                 int* integers) {
      if constexpr (is_real) {
        return gelsd(d.m, d.n, d.w, d.a, d.m, b, leading, s, rcond, rank, work, length, integers);
      } else {
        return gelsd(d.m, d.n, d.w, d.a, d.m, b, leading, s, rcond, rank, work, length, reals,
                     integers);
      }
    };
    T answer{};
    R real_count = 0;
    int integer_count = 0;
    call(&answer, -1, &real_count, &integer_count);
    const int length = length_from(answer);
    return [=, work = take(length), reals = take<R>(length_from(real_count)),
            integers = take<int>(integer_count), was_finite = take<bool>(d.w)](int64_t item) {
      if (!d.load(item)) {
        return Cause::NotFinite;
      }
      // LAPACK scales all of b by its largest element.
      const bool all_finite = d.load_b(item, b, leading);
      for (int64_t j = 0; j < d.w && !all_finite; ++j) {
        T* column = b + j * leading;
        was_finite[j] = std::all_of(column, column + d.m, la::is_finite<T>);
        std::fill_n(column, was_finite[j] ? 0 : d.m, T{});
      }
      if (call(work, length, reals, integers) != 0) {
        return Cause::NoConvergence;
      }
      for (int64_t j = 0; j < d.w && !all_finite; ++j) {
        std::fill_n(b + j * leading, was_finite[j] ? 0 : d.n, la::number<T>(NAN, NAN));
      }
      d.store(0, item, b, leading);
      d.plan->results[1].template at<int64_t>(item, 0, 0) = *rank;
      return unless_it_overflows(d.store(2, item, s, d.k));
    };
  }

  const LinalgPlan& plan_;
  const Lapack& lapack_;
  const std::function<std::byte*(size_t)>& allocate_;
};

}  // namespace

LapackSolver make_solver(const LinalgPlan& plan, const Lapack& lapack,
                         const std::function<std::byte*(size_t)>& allocate) {
  return with_inexact(plan.type,
                      [&]<class T>(T) { return Maker<T>(plan, lapack, allocate).make(); });
}

}  // namespace skr::cpu
