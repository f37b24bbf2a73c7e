// The whole batch is copied to columns, with zeros for what isn't finite, so that no routine meets
// a NaN and nothing waits until the end. Each step lowers the fault word for what it finds.
#include "backends/cuda/linalg/library_solver.hpp"

#include <algorithm>

#include "backends/cuda/linalg/matrix_launch.hpp"
#include "base/arithmetic.hpp"
#include "base/interrupt.hpp"

namespace skr::cuda {
namespace {

// NVIDIA's enumerations.
constexpr int fill_lower = 0;
constexpr int fill_upper = 1;
constexpr int not_transposed = 0;
constexpr int on_the_left = 0;

int data_type_of(DType type) { return (is_complex(type) ? 4 : 0) + (real_of(type) == DType::F64); }

/// The most rows that the batched SVD takes.
constexpr int64_t largest_for_jacobi = 32;

/// A batched routine gives each matrix only a part of the GPU, and a loop costs a launch or more.
bool has_batched_routine(const LinalgPlan& plan, bool has_batched_eigh) {
  if (plan.batch == 1) {
    return false;
  }
  switch (plan.routine) {
    case Routine::Qr: return plan.columns <= 256 && plan.rows <= 32 * plan.batch;
    case Routine::Svd: return plan.rows <= largest_for_jacobi;
    case Routine::Eigh: return has_batched_eigh && plan.rows <= 1024;
    default:
      return plan.eliminates() && plan.rows == plan.columns && plan.rows <= 512 &&
             plan.rows <= 16 * plan.batch && plan.width <= 4096;
  }
}

class LibrarySolver {
 public:
  LibrarySolver(const LinalgPlan& plan, const SolverMeans& means)
      : plan_(plan),
        means_(means),
        session_(means.session),
        type_(plan.type),
        m_(static_cast<int>(plan.rows)),
        n_(static_cast<int>(plan.columns)),
        k_(static_cast<int>(plan.steps())),
        w_(static_cast<int>(plan.width)),
        is_batched_(has_batched_routine(plan, session_.has("XsyevBatched"))),
        info_(integers(1)) {}

  void enqueue() {
    switch (plan_.routine) {
      case Routine::Solve: return solve();
      case Routine::Triangular: return triangular();
      case Routine::Cholesky: return cholesky();
      case Routine::Determinant: return determinant();
      case Routine::Lu: return lu();
      case Routine::Qr: return qr();
      case Routine::Svd: return is_batched_ ? svd_by_jacobi() : svd();
      case Routine::Eigh: return eigh();
      case Routine::Eig: return eig();
      case Routine::LeastSquares: fail_for_lack_of_code();
    }
  }

 private:
  /// A batch in scratch memory, or an operand.
  struct Stack : Matrices {
    DType type;

    void* operator[](int64_t item) const {
      return static_cast<std::byte*>(data) + item * batch_stride * size_of(type);
    }
  };

  Stack stack(DType type, int64_t rows, int64_t columns = 1) const {
    const int64_t count = std::max<int64_t>(plan_.batch * rows * columns, 1);
    return {Matrices::of_columns(means_.scratch(static_cast<size_t>(count * size_of(type))), rows,
                                 columns),
            type};
  }

  Stack integers(int64_t each) const { return stack(DType::I32, each); }
  bool wants(int result) const { return plan_.results[result].exists(); }

  /// With the letter of the type first.
  std::string typed(const char* name) const {
    return static_cast<char>(blas_letter(type_) - 'a' + 'A') + std::string(name);
  }

  /// Calls `call(first, count)` on runs of up to `most` matrices.
  template <class Call>
  void in_runs(int64_t most, const Call& call) const {
    for (int64_t first = 0; first < plan_.batch; first += most) {
      check_interrupt();
      call(first, static_cast<int>(std::min(most, plan_.batch - first)));
    }
  }

  template <class Call>
  void for_each(const Call& call) const {
    in_runs(1, [&](int64_t item, int /*count*/) { call(item); });
  }

  /// A grid's other dimensions are no longer than this.
  static constexpr int64_t longest_run = 65535;

  void arrange(DType type, ArrangeArguments arguments, int64_t rows, int64_t columns) const {
    arguments.batch = plan_.batch;
    arguments.rows = rows;
    arguments.columns = columns;
    means_.launcher.launch(plan_arrangement(type, arguments), means_.stream);
  }

  void step(const char* name, int64_t count, const Matrices& factors, const void* numbers = nullptr,
            const void* other = nullptr, Cause cause = Cause::None) const {
    means_.launcher.launch(
        plan_step(name, type_, {plan_, factors, count, numbers, other, means_.fault, cause}),
        means_.stream);
  }

  void judge_info(Cause cause) const {
    step("JudgeInfo", plan_.batch, {}, info_.data, nullptr, cause);
  }

  Stack addresses_of(const Matrices& matrices) const {
    const Stack list = stack(DType::U64, 1);
    step("ListAddresses", plan_.batch, matrices, nullptr, list.data);
    return list;
  }

  Stack load(int64_t least_columns = 0) const {
    const Stack a = stack(type_, m_, std::max<int64_t>(n_, least_columns));
    arrange(type_, {.from = plan_.a, .to = a, .fault = means_.fault}, m_, n_);
    return a;
  }

  Stack load_b() const {
    const Stack b = stack(type_, m_, w_);
    arrange(type_, {.from = plan_.b, .to = b}, m_, w_);
    return b;
  }

  void measure(const Matrices& to, int floor) {
    exponents_ = means_.scratch(static_cast<size_t>(plan_.batch) * sizeof(int32_t));
    session_.fill_words(exponents_, 0, plan_.batch);
    arrange(type_, {.from = plan_.a, .to = to, .exponents = exponents_, .floor = floor}, m_, n_);
  }

  /// Each matrix is brought to about 1, since the iterations take squares.
  Stack load_scaled() {
    measure({}, 0);
    const Stack a = stack(type_, m_, n_);
    arrange(
        type_,
        {.from = plan_.a, .to = a, .fault = means_.fault, .scaling = -1, .exponents = exponents_},
        m_, n_);
    return a;
  }

  /// `cause` is what it means if the result isn't finite.
  void store(int result, const Matrices& from, Cause cause = Cause::Overflow,
             bool scales_back = false) const {
    const LinalgPlan::Result kind = plan_.result_kinds()[result];
    if (wants(result)) {
      arrange(kind.type,
              {.from = from,
               .to = plan_.results[result],
               .fault = cause == Cause::None ? nullptr : means_.fault,
               .cause = cause,
               .scaling = scales_back ? 1 : 0,
               .exponents = scales_back ? exponents_ : nullptr},
              kind.rows, kind.columns);
    }
  }

  /// For the routines that count their work in elements.
  template <class... Arguments>
  std::pair<void*, int> work_for(const std::string& name, Arguments... arguments) const {
    int length = 0;
    session_.solver(name + "_bufferSize", arguments..., &length);
    return {means_.scratch(static_cast<size_t>(std::max(length, 1) * size_of(type_))), length};
  }

  /// Calls one of the 64-bit routines on the whole batch. `given(item, use)` passes `use` the
  /// arguments that come before the work arrays.
  template <class Given>
  void call_each(const std::string& name, const Given& given) const {
    size_t bytes = 0;
    size_t host_bytes = 0;
    given(0, [&](auto... arguments) {
      session_.solver(name + "_bufferSize", session_.parameters(), arguments..., &bytes,
                      &host_bytes);
    });
    std::byte* work = means_.scratch(std::max<size_t>(bytes, 1));
    for_each([&](int64_t item) {
      given(item, [&](auto... arguments) {
        session_.solver(name, session_.parameters(), arguments..., work, bytes,
                        session_.host_memory(host_bytes), host_bytes, info_[item]);
      });
    });
  }

  /// Returns the pivots.
  Stack eliminate(const Stack& a) const {
    const Stack pivots = integers(k_);
    if (is_batched_) {
      const Stack list = addresses_of(a);
      in_runs(longest_run, [&](int64_t first, int count) {
        session_.blas(typed("getrfBatched"), n_, list[first], n_, pivots[first], info_[first],
                      count);
      });
    } else {
      void* work = work_for(typed("getrf"), m_, n_, a.data, m_).first;
      for_each([&](int64_t item) {
        session_.solver(typed("getrf"), m_, n_, a[item], m_, work, pivots[item], info_[item]);
      });
    }
    return pivots;
  }

  void solve() const {
    const Stack a = load();
    const Stack b = load_b();
    const Stack pivots = eliminate(a);
    step("JudgePivots", round_up(plan_.batch * n_ * 8, 32), a);
    if (is_batched_) {
      const Stack a_list = addresses_of(a);
      const Stack b_list = addresses_of(b);
      in_runs(longest_run, [&](int64_t first, int count) {
        int refusal = 0;
        session_.blas(typed("getrsBatched"), not_transposed, n_, w_, a_list[first], n_,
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

  void lu() const {
    const Stack a = load();
    step("PlaceRows", plan_.batch * m_, a, eliminate(a).data);
    store(1, a.as(Form::UnitLower));
    store(2, a.as(Form::Upper));
  }

  void qr() const {
    const Stack a = load(wants(0) && !is_batched_ ? w_ : 0);
    const Stack tau = stack(type_, k_);
    if (is_batched_) {
      const Stack a_list = addresses_of(a);
      const Stack tau_list = addresses_of(tau);
      in_runs(longest_run, [&](int64_t first, int count) {
        int refusal = 0;
        session_.blas(typed("geqrfBatched"), m_, n_, a_list[first], m_, tau_list[first], &refusal,
                      count);
      });
    } else {
      const int code = data_type_of(type_);
      call_each("Xgeqrf", [&](int64_t item, const auto& use) {
        use(plan_.rows, plan_.columns, code, a[item], plan_.rows, code, tau[item], code);
      });
    }
    store(1, a.as(wants(2) ? Form::Whole : Form::Upper));
    store(2, tau);
    if (wants(0) && is_batched_) {
      step("FormQ", plan_.batch * w_, a, nullptr, tau.data);
    } else if (wants(0)) {
      const std::string name = typed(is_complex(type_) ? "ungqr" : "orgqr");
      const auto work = work_for(name, m_, w_, k_, a.data, m_, tau.data);
      for_each([&](int64_t item) {
        session_.solver(name, m_, w_, k_, a[item], m_, tau[item], work.first, work.second,
                        info_[item]);
      });
      store(0, a);
    }
  }

  void svd() {
    const Stack a = load_scaled();
    const Stack s = stack(real_of(type_), n_);
    const Stack u = stack(type_, wants(0) ? m_ : 0, w_);
    const Stack vh = stack(type_, wants(0) ? n_ : 0, n_);
    const signed char job = !wants(0) ? 'N' : w_ == n_ ? 'S' : 'A';
    const int code = data_type_of(type_);
    call_each("Xgesvd", [&](int64_t item, const auto& use) {
      use(job, job, plan_.rows, plan_.columns, code, a[item], plan_.rows, data_type_of(s.type),
          s[item], code, u[item], plan_.rows, code, vh[item], plan_.columns, code);
    });
    store_singular(u, s, vh);
  }

  void svd_by_jacobi() {
    const Stack a = load_scaled();
    const Stack s = stack(real_of(type_), n_);
    const Stack u = stack(type_, m_, m_);
    Stack v = stack(type_, n_, n_);
    const std::string name = typed("gesvdjBatched");
    const int job = wants(0) ? 1 : 0;
    constexpr int64_t most = 16384;
    int length = 0;
    session_.solver(name + "_bufferSize", job, m_, n_, a.data, m_, s.data, u.data, m_, v.data, n_,
                    &length, session_.jacobi_settings(),
                    static_cast<int>(std::min(most, plan_.batch)));
    std::byte* work = means_.scratch(static_cast<size_t>(std::max(length, 1) * size_of(type_)));
    in_runs(most, [&](int64_t first, int count) {
      session_.solver(name, job, m_, n_, a[first], m_, s[first], u[first], m_, v[first], n_, work,
                      length, info_[first], session_.jacobi_settings(), count);
    });
    std::swap(v.row_stride, v.column_stride);
    v.conjugates = true;
    store_singular(u, s, v);
  }

  void store_singular(const Stack& u, const Stack& s, const Stack& vh) const {
    judge_info(Cause::NoConvergence);
    store(0, u, Cause::NoConvergence);
    store(1, s, Cause::Overflow, true);
    store(2, vh, Cause::NoConvergence);
  }

  void eigh() {
    const Stack a = load_scaled();
    const Stack values = stack(real_of(type_), n_);
    const int code = data_type_of(type_);
    const auto given = [&](int64_t item, const auto& use) {
      use(wants(1) ? 1 : 0, fill_lower, plan_.rows, code, a[item], plan_.rows,
          data_type_of(values.type), values[item], code);
    };
    if (is_batched_) {
      eigh_in_runs(given);
    } else {
      call_each("Xsyevd", given);
    }
    judge_info(Cause::NoConvergence);
    store(0, values, Cause::Overflow, true);
    store(1, a, Cause::NoConvergence);
  }

  /// Its work array can be a MiB for each matrix, however small, so runs are kept short.
  template <class Given>
  void eigh_in_runs(const Given& given) const {
    constexpr size_t most_bytes = 512 * MiB;
    int64_t most = std::min({plan_.batch, int64_t{16384}, (int64_t{1} << 28) / n_ / n_});
    size_t bytes = 0;
    size_t host_bytes = 0;
    for (;; most = divide_up(most, 2)) {
      given(0, [&](auto... arguments) {
        session_.solver("XsyevBatched_bufferSize", session_.parameters(), arguments..., &bytes,
                        &host_bytes, most);
      });
      if (bytes <= most_bytes || most == 1) {
        break;
      }
    }
    std::byte* work = means_.scratch(std::max<size_t>(bytes, 1));
    in_runs(most, [&](int64_t first, int64_t count) {
      given(first, [&](auto... arguments) {
        session_.solver("XsyevBatched", session_.parameters(), arguments..., work, bytes,
                        session_.host_memory(host_bytes), host_bytes, info_[first], count);
      });
    });
  }

  void eig() {
    const Stack a = load_scaled();
    const Stack values = stack(complex_of(type_), n_);
    const Stack right = stack(type_, wants(2) ? n_ : 0, n_);
    const int code = data_type_of(type_);
    call_each("Xgeev", [&](int64_t item, const auto& use) {
      use(0, wants(2) ? 1 : 0, plan_.rows, code, a[item], plan_.rows, data_type_of(values.type),
          values[item], code, static_cast<void*>(nullptr), plan_.rows, code, right[item],
          plan_.rows, code);
    });
    judge_info(Cause::NoConvergence);
    store(0, values, Cause::Overflow, true);
    if (is_complex(type_)) {
      store(2, right, Cause::NoConvergence);
    } else if (wants(2)) {
      step("UnpackPairs", plan_.batch * n_ * n_, right, nullptr, values.data);
    }
  }

  const LinalgPlan& plan_;
  const SolverMeans& means_;
  SolverSession& session_;
  const DType type_;
  const int m_;
  const int n_;
  const int k_;
  const int w_;
  const bool is_batched_;
  const Stack info_;
  std::byte* exponents_ = nullptr;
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
  LibrarySolver(plan, means).enqueue();
}

}  // namespace skr::cuda
