#pragma once

#include "plan/matmul_plan.hpp"

namespace skr::cpu {

/// Runs a plan whose right matrices have no extent above MatmulPlan::largest_tiny, without BLAS.
void multiply_tiny(const MatmulPlan& plan);

}  // namespace skr::cpu
