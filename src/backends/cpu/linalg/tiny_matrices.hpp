#pragma once

#include "backends/cpu/linalg/first_fault.hpp"

namespace skr::cpu {

/// Whether the plan's matrices are so small that calling LAPACK takes longer than their work.
bool runs_without_lapack(const LinalgPlan& plan);

void run_without_lapack(const LinalgPlan& plan, FirstFault& fault);

}  // namespace skr::cpu
