#include "backends/cuda/linalg/matrix_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "backends/cuda/jit/fixed_kernel.hpp"
#include "base/arithmetic.hpp"
#include "embedded/block_factors.inc"
#include "embedded/matrices.inc"
#include "embedded/matrix_arguments.inc"
#include "embedded/matrix_steps.inc"
#include "embedded/tiny_batch.inc"
#include "embedded/tiny_rotations.inc"
#include "embedded/tiny_solvers.inc"

namespace skr::cuda {
namespace {

/// An operand or a result of a tiny plan.
struct Port {
  Matrices matrices;
  LinalgPlan::Result kind;
  bool is_staged = false;

  int64_t count() const { return kind.rows * kind.columns; }
  int64_t shared_bytes() const { return is_staged ? (count() | 1) * size_of(kind.type) : 0; }

  bool steps_by(int64_t row, int64_t column) const {
    return (kind.rows == 1 || matrices.row_stride == row) &&
           (kind.columns == 1 || matrices.column_stride == column);
  }

  bool is_dense() const {
    return matrices.exists() && matrices.form != Form::Identity &&
           matrices.batch_stride == count() &&
           (steps_by(kind.columns, 1) || steps_by(1, kind.rows));
  }

  std::string text(size_t which) const {
    const bool by_rows = steps_by(kind.columns, 1);
    return fmt::format("linalg::Port<{}, {}, {}, {}, {}>", which, name_of(kind.type),
                       static_cast<int>(matrices.form), matrices.conjugates,
                       is_staged ? fmt::format("{}, {}, {}", count(), by_rows ? kind.columns : 1,
                                               by_rows ? 1 : kind.rows)
                                 : "0, 0, 0");
  }
};

const char* body_of(Routine routine) {
  switch (routine) {
    case Routine::Solve: return "TinySolve";
    case Routine::Triangular: return "TinyTriangular";
    case Routine::Cholesky: return "TinyCholesky";
    case Routine::Determinant: return "TinyDeterminant";
    case Routine::Lu: return "TinyLu";
    case Routine::Qr: return "TinyQr";
    case Routine::Svd: return "TinySvd";
    case Routine::Eigh: return "TinyEigh";
    default: fail_for_lack_of_code();
  }
}

KernelFiles tiny_source(bool is_unrolled) {
  return {
      is_unrolled
          ? "#define SKR_UNROLLED _Pragma(\"unroll\")\n#define SKR_ROLLED _Pragma(\"unroll 1\")\n"
          : "#define SKR_ROLLED _Pragma(\"unroll 1\")\n#define SKR_UNROLLED SKR_ROLLED\n",
      embedded::matrices,
      embedded::tiny_solvers,
      embedded::tiny_rotations,
      embedded::matrix_arguments,
      embedded::tiny_batch};
}

Launch step_kernel(const std::string& program, int64_t blocks) {
  Launch launch = fixed_kernel({embedded::matrices, embedded::matrix_arguments,
                                embedded::matrix_steps, embedded::block_factors},
                               program, 256, 1);
  launch.blocks = blocks;
  return launch;
}

}  // namespace

Launch plan_tiny(const LinalgPlan& plan, std::byte* fault) {
  using portable::linalg::TinyArguments;
  const auto shares_of = [&](int64_t columns) {
    return plan.b.exists() ? divide_up(plan.width, columns) : 1;
  };
  // A kernel for one size takes up to seconds to compile, so only a large batch gets one. It isn't
  // unrolled if the matrix would spill out of registers anyway.
  const bool is_large = plan.batch * shares_of(LinalgPlan::largest_tiny) >= 1 << 15;
  const int64_t columns_of_a_share = is_large ? LinalgPlan::largest_tiny : 2;
  const int64_t shares = shares_of(columns_of_a_share);
  const bool is_unrolled = is_large && (!is_complex(plan.type) || plan.rows * plan.columns <= 36);
  const std::string size =
      is_unrolled ? fmt::format("ConstantExtents<{}, {}>", plan.rows, plan.columns)
                  : fmt::format("Extents<{}>", std::max(plan.rows, plan.columns) <= 4 ? 4 : 8);
  const std::array kinds = plan.result_kinds();
  std::array ports{Port{plan.a, {plan.type, plan.rows, plan.columns}},
                   Port{plan.b, {plan.type, plan.rows, plan.width}},
                   Port{plan.results[0], kinds[0]}, Port{plan.results[1], kinds[1]},
                   Port{plan.results[2], kinds[2]}};
  // One warp's must fit in static shared memory. Scattered stores cost the most.
  constexpr int64_t most_bytes = 48 * KiB / 32;
  int64_t bytes = 0;
  for (auto port = ports.rbegin(); port != ports.rend(); ++port) {
    port->is_staged = is_large && shares == 1 && port->count() > 1 && port->is_dense();
    port->is_staged = port->is_staged && bytes + port->shared_bytes() < most_bytes;
    bytes += port->shared_bytes();
  }
  const int threads = is_large && bytes < most_bytes / 4 ? 64 : 32;
  std::string program = fmt::format("linalg::TinyBatch<linalg::{}, {}, linalg::{}, {}",
                                    body_of(plan.routine), name_of(plan.type), size, threads);
  for (size_t which = 0; which < ports.size(); ++which) {
    program += ", " + ports[which].text(which);
  }
  Launch launch = fixed_kernel(tiny_source(is_unrolled), program + ">", threads, 1);
  launch.blocks = divide_up(plan.batch * shares, threads);
  launch.arguments.add(TinyArguments{plan, divisor_of(shares, true), columns_of_a_share, fault});
  return launch;
}

Launch plan_arrangement(DType type, ArrangeArguments arguments) {
  constexpr int64_t side = ArrangeArguments::side;
  const bool is_tiled = std::min(arguments.rows, arguments.columns) >= side;
  const int64_t down = is_tiled ? divide_up(arguments.rows, side) : arguments.rows;
  const int64_t across = is_tiled ? divide_up(arguments.columns, side) : arguments.columns;
  if (!arguments.to.exists()) {
    arguments.to = arguments.from.as(Form::Absent);
  }
  const bool along_rows = std::abs(arguments.to.column_stride) <= std::abs(arguments.to.row_stride);
  arguments.all = divisor_of(down * across, true);
  arguments.along = divisor_of(along_rows ? across : down, true);
  const int64_t count = arguments.batch * down * across;
  Launch launch = step_kernel(fmt::format("linalg::Arrange<{}, {}>", name_of(type), is_tiled),
                              is_tiled ? count : divide_up(count, 256));
  launch.arguments.add(arguments);
  return launch;
}

Launch plan_step(const char* step, DType type, const StepArguments& arguments) {
  Launch launch = step_kernel(fmt::format("linalg::Stepwise<linalg::{}, {}>", step, name_of(type)),
                              divide_up(arguments.count, 256));
  launch.arguments.add(arguments);
  return launch;
}

Launch plan_factors(const char* method, DType type, const StepArguments& arguments) {
  Launch launch =
      step_kernel(fmt::format("linalg::BlockFactors<linalg::{}, {}>", method, name_of(type)),
                  arguments.problem.batch);
  launch.threads = 32 * static_cast<int>(std::clamp<int64_t>(arguments.problem.columns / 8, 1, 8));
  launch.arguments.add(arguments);
  return launch;
}

}  // namespace skr::cuda
