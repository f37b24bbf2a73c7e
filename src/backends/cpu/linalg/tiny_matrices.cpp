#include "backends/cpu/linalg/tiny_matrices.hpp"

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "plan/portable/tiny_rotations.hpp"

namespace skr::cpu {
namespace {

namespace la = portable::linalg;

constexpr int largest_eliminated = 16;
/// Each share of a solver's columns eliminates the matrix again.
constexpr int64_t columns_of_a_share = 256;

template <class Body, int most>
void run_each(const LinalgPlan& plan, FirstFault& fault) {
  const auto body =
      with_inexact(plan.type, []<class T>(T) { return &Body::template run<T, la::Extents<most>>; });
  const la::Extents<most> size{static_cast<int>(plan.rows), static_cast<int>(plan.columns)};
  const int64_t shares = plan.b.exists() ? divide_up(plan.width, columns_of_a_share) : 1;
  const auto grain = static_cast<int64_t>(3e4 / (plan.cost() / static_cast<double>(shares) + 30));
  parallel_for(plan.batch * shares, grain + 1, [&](int64_t begin, int64_t end) {
    int64_t item = begin / shares;
    int64_t first = begin % shares * columns_of_a_share;
    for (int64_t left = end - begin; left > 0 && !fault.precedes(item); --left) {
      const int64_t last = std::min(first + columns_of_a_share, plan.width);
      fault.note(item, body(plan, {item, first, last}, size));
      item += last == plan.width ? 1 : 0;
      first = last == plan.width ? 0 : last;
    }
  });
}

}  // namespace

bool runs_without_lapack(const LinalgPlan& plan) {
  return plan.is_tiny() ||
         (plan.eliminates() && std::max(plan.rows, plan.columns) <= largest_eliminated);
}

void run_without_lapack(const LinalgPlan& plan, FirstFault& fault) {
  constexpr int tiny = LinalgPlan::largest_tiny;
  switch (plan.routine) {
    case Routine::Solve: return run_each<la::TinySolve, largest_eliminated>(plan, fault);
    case Routine::Triangular: return run_each<la::TinyTriangular, largest_eliminated>(plan, fault);
    case Routine::Cholesky: return run_each<la::TinyCholesky, largest_eliminated>(plan, fault);
    case Routine::Determinant:
      return run_each<la::TinyDeterminant, largest_eliminated>(plan, fault);
    case Routine::Lu: return run_each<la::TinyLu, largest_eliminated>(plan, fault);
    case Routine::Qr: return run_each<la::TinyQr, tiny>(plan, fault);
    case Routine::Svd: return run_each<la::TinySvd, tiny>(plan, fault);
    case Routine::Eigh: return run_each<la::TinyEigh, tiny>(plan, fault);
    default: fail_for_lack_of_code();
  }
}

}  // namespace skr::cpu
