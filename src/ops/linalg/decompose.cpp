#include "ops/linalg/decompose.hpp"

#include "base/error.hpp"
#include "ops/create.hpp"
#include "ops/formula.hpp"
#include "ops/linalg/matmul.hpp"
#include "ops/linalg/solve.hpp"
#include "ops/view.hpp"

namespace skr::linalg {
namespace {

/// A GPU's QR is far quicker than its SVD, and leaves a square that may be tiny.
bool starts_with_qr(Backends& backends, const Task& task) {
  const int64_t m = row_count(task.a.array);
  const int64_t n = column_count(task.a.array);
  return m > LinalgPlan::largest_tiny && (m >= 2 * n || n <= LinalgPlan::largest_tiny) && n > 0 &&
         task.width == n && !place_of(backends, task).backend.device().is_host();
}

Results run_svd(Backends& backends, const Task& task) {
  if (!starts_with_qr(backends, task)) {
    return run(backends, task);
  }
  check_limits(task);
  const Want turn = task.wants[0];
  Task first = task;
  first.routine = Routine::Qr;
  first.wants = {want_if(turn != Want::No), Want::Plain};
  const Results factors = run(backends, first);
  Task second = task;
  second.a.array = factors[1];
  Results results = run(backends, second);
  if (turn == Want::Plain) {
    results[0] = matmul(backends, factors[0], results[0], task.type);
  } else if (turn == Want::Transposed) {
    results[0] = matmul(backends, results[0], transposed(factors[0]), task.type);
  }
  return results;
}

/// Lazily, all of the Hermitian matrices that have this triangle.
Array filled_in(Backends& backends, const Array& a, Triangle triangle, DType type) {
  const int64_t n = row_count(a);
  const Formula<int64_t> integers(backends);
  const int64_t step = triangle == Triangle::Upper ? 1 : -1;
  const Array depth = positions({a.backend(), a.storage->by_hand()}, {{n, n}, {-step, step}, 0});
  const Array own = apply(backends, Op::select, type,
                          {integers(Op::equal, depth, 0), apply(backends, Op::real, type, {a}), a});
  return apply(backends, Op::select, type,
               {integers(Op::less, depth, 0), adjoint(backends, a), own});
}

/// LAPACK finds a few vectors by inverse iteration. That is quicker than finding them all, unless
/// they are many or the matrices are a batch of tiny ones.
std::optional<Results> try_part_alone(Backends& backends, Task task, Run part) {
  const int64_t n = row_count(task.a.array);
  task.routine = Routine::EighPart;
  task.first = part.first;
  task.width = part.count;
  if (part.count == 0 || part.count > std::max<int64_t>(n / 4, 16) ||
      (n <= LinalgPlan::largest_tiny && task.a.array.view.rank() > 2) ||
      !runs_on_host(backends, task)) {
    return std::nullopt;
  }
  try {
    return run(backends, task);
  } catch (const Error& error) {
    if (error.status() != SKR_ERROR_LINALG) {
      throw;
    }
    return std::nullopt;  // the other method may converge, or else says what is wrong
  }
}

Results eigh_of(Backends& backends, const Array& a, Triangle triangle, bool wants_vectors,
                std::optional<Run> part) {
  Task task("eigh", Routine::Eigh, mirrored(a, triangle, Form::Hermitian));
  task.wants[1] = want_if(wants_vectors);
  if (std::optional<Results> found = part ? try_part_alone(backends, task, *part) : std::nullopt) {
    return *found;
  }
  Results results = run(backends, task);
  for (Array& all : results) {
    if (part && all.storage) {
      all = copy_to({all.backend(), all.storage->by_hand()},
                    narrow(all, all.view.rank() - 1, part->first, part->count), all.type());
    }
  }
  return results;
}

}  // namespace

Results qr(Backends& backends, const Array& a, QrForm form, bool wants_q) {
  require_matrices("qr", a);
  Task task("qr", Routine::Qr, {a});
  task.width = form == QrForm::Complete ? row_count(a) : std::min(row_count(a), column_count(a));
  const bool is_raw = form == QrForm::Raw;
  task.wants = {want_if(wants_q && !is_raw), Want::Plain, want_if(is_raw)};
  Results results = run(backends, task);
  if (is_raw) {
    std::ranges::rotate(results, results.begin() + 1);
  }
  return results;
}

Results svd(Backends& backends, const char* name, const Array& a, DType type,
            SingularVectors vectors) {
  require_matrices(name, a);
  // If a^T = U S V^H, then a = (V^H)^T S U^T.
  const bool is_wide = row_count(a) < column_count(a);
  Task task(name, Routine::Svd, {is_wide ? transposed(a) : a});
  task.type = type;
  task.width =
      vectors == SingularVectors::Complete ? row_count(task.a.array) : column_count(task.a.array);
  const Want turn = vectors == SingularVectors::None ? Want::No
                    : is_wide                        ? Want::Transposed
                                                     : Want::Plain;
  task.wants = {turn, Want::Plain, turn};
  Results results = run_svd(backends, task);
  if (is_wide) {
    std::swap(results[0], results[2]);
  }
  return results;
}

Results eigh(Backends& backends, const Array& a, const std::optional<Array>& b, Triangle triangle,
             bool wants_vectors, std::optional<Run> part) {
  require_square("eigh", a);
  if (part && (part->first < 0 || part->count < 0 || part->count > row_count(a) - part->first)) {
    fail(SKR_ERROR_INDEX, "eigh can't give {} eigenvalues from index {}: the matrix has {}",
         part->count, part->first, row_count(a));
  }
  if (!b) {
    return eigh_of(backends, a, triangle, wants_vectors, part);
  }
  // With b = L L^H, the values are those of L^-1 a L^-H.
  const DType type = working_type(a.type(), b->type());
  Task factoring = cholesky_task("eigh", *b, triangle, type);
  factoring.noun = "second matrix";
  if (row_count(a) != row_count(*b)) {
    fail(SKR_ERROR_SHAPE, "eigh needs two matrices of one size, not shapes {} and {}",
         to_string(a.shape()), to_string(b->shape()));
  }
  const Array factor = run(backends, factoring)[0];
  const auto divided = [&](const Array& x, Transposition transposition = Transposition::None) {
    return solve_triangular(backends, factor, x, {Triangle::Lower, transposition}, "eigh");
  };
  const Array half = divided(filled_in(backends, a, triangle, type));
  Results results =
      eigh_of(backends, divided(adjoint(backends, half)), Triangle::Lower, wants_vectors, part);
  if (wants_vectors) {
    results[1] = divided(results[1], Transposition::Conjugate);
  }
  return results;
}

Results eig(Backends& backends, const Array& a, bool wants_left, bool wants_right) {
  require_square("eig", a);
  Task task("eig", Routine::Eig, {a});
  task.wants = {Want::Plain, want_if(wants_left), want_if(wants_right)};
  return run(backends, task);
}

}  // namespace skr::linalg
