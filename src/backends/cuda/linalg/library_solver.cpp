#include "backends/cuda/linalg/library_solver.hpp"

#include "backends/cuda/linalg/workbench.hpp"
#include "base/arithmetic.hpp"

namespace skr::cuda {
namespace {

/// The most rows that the batched SVD takes.
constexpr int64_t largest_for_jacobi = 32;

/// A batched routine gives each matrix only a part of the GPU, and a loop costs a launch or more.
bool has_batched_routine(const LinalgPlan& plan, bool has_batched_eigh) {
  if (plan.batch == 1) {
    return false;
  }
  switch (plan.routine) {
    case Routine::Lu:
    case Routine::Qr: return plan.columns <= 256 && plan.rows * plan.columns <= 1024 * plan.batch;
    case Routine::Svd: return plan.rows <= largest_for_jacobi;
    case Routine::Eigh: return has_batched_eigh && plan.rows <= 1024;
    default:
      return plan.eliminates() && plan.rows <= 512 && plan.rows <= 16 * plan.batch &&
             plan.width <= 4096;
  }
}

class Eliminator : public Workbench {
 public:
  using Workbench::Workbench;

  void enqueue() {
    switch (plan_.routine) {
      case Routine::Solve: return solve();
      case Routine::Triangular: return triangular();
      case Routine::Cholesky: return cholesky();
      case Routine::Determinant: return determinant();
      case Routine::Lu: return lu();
      default: fail_for_lack_of_code();
    }
  }

 private:
  /// Returns the pivots. A batch's factors are good only as far as their first zero pivot.
  Stack eliminate(const Stack& a) {
    const Stack pivots = integers(k_);
    if (is_batched_) {
      factors_list_ = addresses_of(a);
      in_runs(longest_run, [&](int64_t first, int count) {
        session_.blas(typed("getrfBatched"), n_, factors_list_[first], n_, pivots[first],
                      info_[first], count);
      });
    } else {
      void* work = work_for(typed("getrf"), m_, n_, a.data, m_).first;
      for_each([&](int64_t item) {
        session_.solver(typed("getrf"), m_, n_, a[item], m_, work, pivots[item], info_[item]);
      });
    }
    return pivots;
  }

  void solve() {
    const Stack a = load();
    const bool inverts_batch = is_batched_ && plan_.b.form == Form::Identity;
    const Stack b = inverts_batch ? stack(type_, n_, n_) : load_b();
    const Stack pivots = eliminate(a);
    step("JudgePivots", round_up(plan_.batch * n_ * 8, 32), a);
    if (is_batched_) {
      const Stack b_list = addresses_of(b);
      in_runs(longest_run, [&](int64_t first, int count) {
        int refusal = 0;
        inverts_batch
            ? session_.blas(typed("getriBatched"), n_, factors_list_[first], n_, pivots[first],
                            b_list[first], n_, info_[first], count)
            : session_.blas(typed("getrsBatched"), not_transposed, n_, w_, factors_list_[first], n_,
                            pivots[first], b_list[first], n_, &refusal, count);
      });
    } else {
      for_each([&](int64_t item) {
        session_.solver(typed("getrs"), not_transposed, n_, w_, a[item], n_, pivots[item], b[item],
                        n_, info_[item]);
      });
    }
    store(0, b, Cause::None);
  }

  void triangular() const {
    Stack a{plan_.a, type_};
    if (BlasTriangle(a, n_).usable) {
      arrange(type_, {.from = a, .to = {}, .fault = means_.fault}, n_, n_);
    } else {
      a = {load().as(a.form), type_};
    }
    step("JudgeDiagonal", plan_.batch * n_, a);
    const Stack b = load_b();
    const BlasTriangle blas(a, n_);
    alignas(16) std::array<std::byte, 16> one{};
    with_inexact(type_, [&]<class T>(T) { new (one.data()) T(portable::linalg::number<T>(1)); });
    const auto call = [&](const char* name, void* matrices, void* sides, auto... count) {
      session_.blas(typed(name), on_the_left, blas.is_upper ? fill_upper : fill_lower,
                    static_cast<int>(blas.transposition), a.has_unit_diagonal() ? 1 : 0, n_, w_,
                    one.data(), matrices, static_cast<int>(blas.leading), sides, n_, count...);
    };
    if (is_batched_) {
      const Stack a_list = addresses_of(a);
      const Stack b_list = addresses_of(b);
      in_runs(longest_run, [&](int64_t first, int count) {
        call("trsmBatched", a_list[first], b_list[first], count);
      });
    } else {
      for_each([&](int64_t item) { call("trsm_v2", a[item], b[item]); });
    }
    store(0, b, Cause::None);
  }

  void cholesky() const {
    const Stack a = load();
    if (is_batched_) {
      const Stack list = addresses_of(a);
      in_runs(longest_run, [&](int64_t first, int count) {
        session_.solver(typed("potrfBatched"), fill_lower, n_, list[first], n_, info_[first],
                        count);
      });
    } else {
      const auto work = work_for(typed("potrf"), fill_lower, n_, a.data, n_);
      for_each([&](int64_t item) {
        session_.solver(typed("potrf"), fill_lower, n_, a[item], n_, work.first, work.second,
                        info_[item]);
      });
    }
    judge_info(Cause::Indefinite);
    store(0, a.as(Form::Lower), Cause::Indefinite);
  }

  void determinant() {
    constexpr int greatest_finite = 2046;
    const Stack a = stack(type_, n_, n_);
    measure(a, greatest_finite);
    step("MultiplyPivots", plan_.batch, a, eliminate(a).data, exponents_);
  }

  void lu() {
    const Stack a = load();
    const Stack pivots = is_batched_ ? integers(k_) : eliminate(a);
    if (is_batched_) {
      factor_in_blocks("ByElimination", a, pivots.data, nullptr);
    }
    step("PlaceRows", plan_.batch * m_, a, pivots.data);
    store(1, a.as(Form::UnitLower));
    store(2, a.as(Form::Upper));
  }

  Stack factors_list_{};
};

}  // namespace

bool library_can_run(const LinalgPlan& plan, const Cusolver& cusolver) {
  return plan.routine == Routine::Eig ? !plan.results[1].exists() && cusolver.has("Xgeev")
                                      : plan.routine != Routine::LeastSquares;
}

bool host_is_faster(const LinalgPlan& plan, const Cusolver& cusolver) {
  if (plan.routine == Routine::Eig) {
    return plan.rows < 256;
  }
  return plan.batch >= 4 && plan.rows * std::max(plan.columns, plan.width) <= 64 * 64 &&
         !has_batched_routine(plan, cusolver.has("XsyevBatched"));
}

void enqueue_by_library(const LinalgPlan& plan, const SolverMeans& means) {
  const bool is_batched = has_batched_routine(plan, means.session.has("XsyevBatched"));
  if (plan.eliminates()) {
    Eliminator(plan, means, is_batched).enqueue();
  } else {
    enqueue_decomposition(plan, means, is_batched);
  }
}

}  // namespace skr::cuda
