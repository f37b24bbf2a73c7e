#pragma once

#include <algorithm>

#include "backends/cuda/linalg/library_solver.hpp"
#include "backends/cuda/linalg/matrix_launch.hpp"
#include "base/interrupt.hpp"

namespace skr::cuda {

// NVIDIA's enumerations.
constexpr int fill_lower = 0;
constexpr int fill_upper = 1;
constexpr int not_transposed = 0;
constexpr int on_the_left = 0;

/// The steps around a library's routine. The whole batch is copied to columns, with zeros for what
/// isn't finite, so that no routine meets a NaN and nothing waits until the end. Each step notes
/// what it finds in the fault word.
class Workbench {
 public:
  /// `is_batched` says to work the batch in one call, rather than in a call for each matrix.
  Workbench(const LinalgPlan& plan, const SolverMeans& means, bool is_batched)
      : plan_(plan),
        means_(means),
        session_(means.session),
        type_(plan.type),
        m_(static_cast<int>(plan.rows)),
        n_(static_cast<int>(plan.columns)),
        k_(static_cast<int>(plan.steps())),
        w_(static_cast<int>(plan.width)),
        is_batched_(is_batched),
        info_(integers(1)) {}

 protected:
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

  void factor_in_blocks(const char* method, const Stack& a, const void* pivots,
                        const void* tau) const {
    means_.launcher.launch(plan_factors(method, type_, {plan_, a, 0, pivots, tau}), means_.stream);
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

/// QR, singular values and eigenvalues.
void enqueue_decomposition(const LinalgPlan& plan, const SolverMeans& means, bool is_batched);

}  // namespace skr::cuda
