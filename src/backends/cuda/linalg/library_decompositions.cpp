#include <utility>

#include "backends/cuda/linalg/workbench.hpp"
#include "base/arithmetic.hpp"

namespace skr::cuda {
namespace {

int data_type_of(DType type) { return (is_complex(type) ? 4 : 0) + (real_of(type) == DType::F64); }

constexpr int64_t longest_batch = 16384;

class Decomposer : public Workbench {
 public:
  using Workbench::Workbench;

  void enqueue() {
    switch (plan_.routine) {
      case Routine::Qr: return qr();
      case Routine::Svd: return is_batched_ ? svd_by_jacobi() : svd();
      case Routine::Eigh: return eigh();
      case Routine::Eig: return eig();
      default: fail_for_lack_of_code();
    }
  }

 private:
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

  void qr() const {
    const Stack a = load(wants(0) && !is_batched_ ? w_ : 0);
    const Stack tau = stack(type_, k_);
    if (is_batched_) {
      factor_in_blocks("ByReflection", a, nullptr, tau.data);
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

  /// The rotations of cuSOLVER's Jacobi routines let their vectors' lengths drift.
  void normalise(const Stack& vectors, int side) const {
    if (wants(plan_.routine == Routine::Svd ? 0 : 1)) {
      step("NormaliseColumns", plan_.batch * side, vectors);
    }
  }

  void svd_by_jacobi() {
    const Stack a = load_scaled();
    const Stack s = stack(real_of(type_), n_);
    const Stack u = stack(type_, m_, m_);
    Stack v = stack(type_, n_, n_);
    const std::string name = typed("gesvdjBatched");
    const int job = wants(0) ? 1 : 0;
    int length = 0;
    session_.solver(name + "_bufferSize", job, m_, n_, a.data, m_, s.data, u.data, m_, v.data, n_,
                    &length, session_.svd_settings(),
                    static_cast<int>(std::min(longest_batch, plan_.batch)));
    std::byte* work = means_.scratch(static_cast<size_t>(std::max(length, 1) * size_of(type_)));
    in_runs(longest_batch, [&](int64_t first, int count) {
      session_.solver(name, job, m_, n_, a[first], m_, s[first], u[first], m_, v[first], n_, work,
                      length, info_[first], session_.svd_settings(), count);
    });
    normalise(u, m_);
    normalise(v, n_);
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
    // Up to these sides Jacobi's method is the quicker.
    if (is_batched_ && n_ <= (is_complex(type_) ? 16 : 32)) {
      eigh_by_jacobi(a, values);
    } else if (is_batched_) {
      eigh_in_runs(given);
    } else {
      call_each("Xsyevd", given);
    }
    judge_info(Cause::NoConvergence);
    store(0, values, Cause::Overflow, true);
    store(1, a, Cause::NoConvergence);
  }

  void eigh_by_jacobi(const Stack& a, const Stack& values) const {
    const std::string name = typed(is_complex(type_) ? "heevjBatched" : "syevjBatched");
    const int job = wants(1) ? 1 : 0;
    int length = 0;
    session_.solver(name + "_bufferSize", job, fill_lower, n_, a.data, n_, values.data, &length,
                    session_.eigh_settings(),
                    static_cast<int>(std::min(longest_batch, plan_.batch)));
    std::byte* work = means_.scratch(static_cast<size_t>(std::max(length, 1) * size_of(type_)));
    in_runs(longest_batch, [&](int64_t first, int count) {
      session_.solver(name, job, fill_lower, n_, a[first], n_, values[first], work, length,
                      info_[first], session_.eigh_settings(), count);
    });
    normalise(a, n_);
  }

  /// Its work array can be a MiB for each matrix, however small, so a run is as long as there is
  /// room for.
  template <class Given>
  void eigh_in_runs(const Given& given) const {
    int64_t most = std::min({plan_.batch, longest_batch, (int64_t{1} << 28) / n_ / n_});
    size_t bytes = 0;
    size_t host_bytes = 0;
    std::byte* work = nullptr;
    for (;; most = divide_up(most, 2)) {
      given(0, [&](auto... arguments) {
        session_.solver("XsyevBatched_bufferSize", session_.parameters(), arguments..., &bytes,
                        &host_bytes, most);
      });
      try {
        if (most == 1 || std::cmp_less_equal(bytes, means_.capacity / 32)) {
          work = means_.scratch(std::max<size_t>(bytes, 1));
          break;
        }
      } catch (const Error& error) {
        if (most == 1 || error.status() != SKR_ERROR_OUT_OF_MEMORY) {
          throw;
        }
      }
    }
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
};

}  // namespace

void enqueue_decomposition(const LinalgPlan& plan, const SolverMeans& means, bool is_batched) {
  Decomposer(plan, means, is_batched).enqueue();
}

}  // namespace skr::cuda
