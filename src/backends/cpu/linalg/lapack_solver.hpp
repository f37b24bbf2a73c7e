#pragma once

#include <functional>

#include "backends/cpu/libraries/lapack.hpp"
#include "plan/linalg_plan.hpp"

namespace skr::cpu {

/// Works one matrix of a plan's batch. It has memory of its own, for one thread at a time.
using LapackSolver = std::function<Cause(int64_t item)>;

/// `allocate` gives bytes that last as long as the solver, as must the plan.
LapackSolver make_solver(const LinalgPlan& plan, const Lapack& lapack,
                         const std::function<std::byte*(size_t)>& allocate);

}  // namespace skr::cpu
