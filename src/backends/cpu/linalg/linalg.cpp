// Tiny matrices have loops of our own. A batch of middling ones is shared among threads that each
// call LAPACK, and large ones go one at a time, on LAPACK's own threads.
#include <list>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/libraries/blas.hpp"
#include "backends/cpu/libraries/blas_threads.hpp"
#include "backends/cpu/linalg/lapack_solver.hpp"
#include "backends/cpu/linalg/tiny_matrices.hpp"
#include "base/exit.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "base/stack.hpp"
#include "memory/buffer.hpp"

namespace skr::cpu {
namespace {

/// Up to this many elements, a matrix is quickest on one thread.
constexpr int64_t largest_middling = 16384;
/// It has buffers for only so many callers.
constexpr int64_t most_callers = 32;
/// Its threaded LU takes half a MiB at each level of a recursion, and Ruby gives a thread one.
constexpr size_t stack_of_large = 6 * MiB;

int64_t callers_for(const LinalgPlan& plan) {
  const auto worthwhile =
      static_cast<int64_t>(std::min(plan.cost() * static_cast<double>(plan.batch) / 1e5, 1e6));
  const int64_t callers =
      std::min({plan.batch, worthwhile, most_callers, static_cast<int64_t>(thread_count())});
  return callers > 1 && Blas::has_room_for(callers) ? callers : 1;
}

}  // namespace

bool CpuBackend::can_run(const LinalgPlan& plan) {
  return runs_without_lapack(plan) || Lapack::is_installed();
}

void CpuBackend::run(const LinalgPlan& plan, Stream& stream) {
  FirstFault fault;
  if (runs_without_lapack(plan)) {
    run_without_lapack(plan, fault);
    *plan.fault = fault.value();
    return;
  }
  static NoExit::Site site;
  const NoExit no_exit(site);
  no_exit.require("LAPACK");
  const Lapack& lapack = Lapack::get();
  const bool is_middling = plan.rows * std::max(plan.columns, plan.width) <= largest_middling;
  const int64_t callers = is_middling ? callers_for(plan) : 1;
  std::list<Buffer> buffers;
  std::vector<LapackSolver> solvers;
  solvers.reserve(static_cast<size_t>(callers));
  for (int64_t caller = 0; caller < callers; ++caller) {
    solvers.push_back(make_solver(plan, lapack, [&](size_t bytes) {
      return buffers.emplace_back(memory(), bytes, stream).data();
    }));
  }
  Lapack::get();  // those may have taken the room that it needs
  const BlasThreads threads(!is_middling);
  std::atomic<int64_t> next = 0;
  parallel_for(callers, 1, [&](int64_t caller, int64_t /*end*/) {
    for (int64_t item = next++; item < plan.batch && !fault.precedes(item); item = next++) {
      check_interrupt();
      const auto work = [&] { fault.note(item, solvers[static_cast<size_t>(caller)](item)); };
      is_middling ? work() : call_with_stack(stack_of_large, work);
    }
  });
  *plan.fault = fault.value();
}

}  // namespace skr::cpu
