#pragma once

#include "ops/linalg/task.hpp"

/// What goes by a matrix's rank, as skerry/linalg.h defines it.
namespace skr::linalg {

struct Fit {
  Array x;
  Array residuals;
  Array rank;
  Array singular_values;
};

Fit lstsq(Backends& backends, const Array& a, const Array& b, double rcond, bool wants_residuals);
Array pinv(Backends& backends, const Array& a, double rcond);
Array matrix_rank(Backends& backends, const Array& a, double tolerance);

}  // namespace skr::linalg
