#pragma once

#include "plan/linalg_plan.hpp"

namespace skr::cpu {

/// One matrix of the batch, as a batch of its own.
Matrices matrix_of(const Matrices& batch, int64_t item, DType type);

/// Copies the matrix that the first of `from` stands for, unless `to` is absent. Returns whether
/// all of it is finite.
bool copy_matrix(DType type, const Matrices& from, const Matrices& to, int64_t rows,
                 int64_t columns);

}  // namespace skr::cpu
