#include "ops/linalg/least_squares.hpp"

#include <cmath>

#include "base/error.hpp"
#include "ops/formula.hpp"
#include "ops/linalg/decompose.hpp"
#include "ops/linalg/matmul.hpp"
#include "ops/linalg/norm.hpp"
#include "ops/linalg/sides.hpp"
#include "ops/reduce.hpp"
#include "ops/view.hpp"

namespace skr::linalg {
namespace {

/// `given`, or the default for a negative one.
double cutoff_for(const char* name, double given, const Array& a, DType type) {
  if (std::isnan(given)) {
    fail(SKR_ERROR_ARGUMENT, "{} can't take NaN as the cutoff for singular values", name);
  }
  const double epsilon = real_of(type) == DType::F32 ? 0x1p-23 : 0x1p-52;
  return given >= 0 ? given
                    : static_cast<double>(std::max(row_count(a), column_count(a))) * epsilon;
}

/// Which singular values are above that share of the largest.
Array above_share(Backends& backends, const Array& s, double share) {
  const Formula<double> reals(backends);
  const Array largest = narrow(s, s.view.rank() - 1, 0, std::min<int64_t>(s.shape().back(), 1));
  return reals(Op::greater, s, reals(Op::multiply, largest, share));
}

Array count_along_rows(Backends& backends, const Array& marks) {
  return reduce(backends, Reduction::Count, marks, DType::Bool, {.axes = Dims{-1}});
}

/// V S^+ times `rows`, which is U^H or a product of it.
Array divided_by_values(Backends& backends, const Results& factors, const Array& kept,
                        const Array& rows) {
  const DType type = rows.type();
  const auto as_column = [](const Array& each) { return add_axes(each, each.view.rank(), 1); };
  const Array quotients = apply(backends, Op::divide, type, {rows, as_column(factors[1])});
  return matmul(
      backends, adjoint(backends, factors[2]),
      apply(backends, Op::select, type, {as_column(kept), quotients, scalar(backends, 0)}), type);
}

/// As Routine::LeastSquares, which only LAPACK has.
Results fit_by_svd(Backends& backends, const Task& task, const Array& b) {
  Results results = svd(backends, task.name, task.a.array, task.type, SingularVectors::Reduced);
  const Array kept = above_share(backends, results[1], task.rcond);
  results[0] = divided_by_values(backends, results, kept,
                                 matmul(backends, adjoint(backends, results[0]), b, task.type));
  results[2] = results[1];
  results[1] = count_along_rows(backends, kept);
  return results;
}

}  // namespace

Fit lstsq(Backends& backends, const Array& a, const Array& b, double rcond, bool wants_residuals) {
  require_matrices("lstsq", a);
  const Sides sides(backends, "lstsq", a, b);
  const Array& columns = sides.columns();
  Task task("lstsq", Routine::LeastSquares, {a});
  task.type = sides.type();
  task.b = columns;
  task.wants.fill(Want::Plain);
  task.rcond = cutoff_for("lstsq", rcond, a, task.type);
  const bool by_lapack = std::max(row_count(a), column_count(a)) > LinalgPlan::largest_tiny &&
                         column_count(columns) > 0 &&
                         (task.rcond < 1 && static_cast<float>(task.rcond) < 1) &&
                         runs_on_host(backends, task);
  const Results found = by_lapack ? run(backends, task) : fit_by_svd(backends, task, columns);
  const auto for_each_system = [&](const Array& each, const Dims& own) {
    const Dims shape = joined(sides.batch(), own);
    check_shape(shape, each.type());
    return each.shape() == shape ? each : copy_as(backends, broadcast(each, shape), each.type());
  };
  Fit fit;
  fit.x = sides.restore(found[0]);
  fit.rank = for_each_system(found[1], {});
  fit.singular_values = for_each_system(found[2], {found[2].shape().back()});
  if (wants_residuals) {
    const Array misses = apply(backends, Op::subtract, task.type,
                               {columns, matmul(backends, a, found[0], task.type)});
    fit.residuals = sides.restore_row(
        sum_of_squares(backends, misses, real_of(task.type), {.axes = Dims{-2}, .keepdims = true}));
  }
  return fit;
}

Array pinv(Backends& backends, const Array& a, double rcond) {
  require_matrices("pinv", a);
  const DType type = working_type(a.type());
  const double share = cutoff_for("pinv", rcond, a, type);
  const Results factors = svd(backends, "pinv", a, type, SingularVectors::Reduced);
  return divided_by_values(backends, factors, above_share(backends, factors[1], share),
                           adjoint(backends, factors[0]));
}

Array matrix_rank(Backends& backends, const Array& a, double tolerance) {
  const Array matrices = add_axes(a, 0, 2 - std::min<size_t>(a.view.rank(), 2));
  const DType type = working_type(a.type());
  const double cutoff = cutoff_for("matrix_rank", tolerance, matrices, type);
  const Array s = svd(backends, "matrix_rank", matrices, type, SingularVectors::None)[1];
  return count_along_rows(backends, tolerance < 0
                                        ? above_share(backends, s, cutoff)
                                        : Formula<double>(backends)(Op::greater, s, cutoff));
}

}  // namespace skr::linalg
