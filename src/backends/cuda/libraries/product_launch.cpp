#include "backends/cuda/libraries/product_launch.hpp"

#include <fmt/format.h>

#include "backends/cuda/jit/fixed_kernel.hpp"
#include "base/arithmetic.hpp"
#include "embedded/integer_product.inc"

namespace skr::cuda {

Launch plan_launch(const MatmulPlan& plan) {
  using Product = portable::ProductArguments<void>;
  Launch launch = fixed_kernel({embedded::integer_product},
                               fmt::format("IntegerProduct<u{}>", 8 * size_of(plan.type)), 256, 2);
  const Planes& left = plan.left;
  const Planes& right = plan.right;
  const int64_t down = divide_up(left.rows, Product::side);
  const int64_t across = divide_up(right.columns, Product::side);
  launch.blocks = plan.batch * down * across;
  launch.arguments.add(Product{
      {left.data, left.rows, left.batch_stride, left.row_stride, left.column_stride},
      {right.data, right.columns, right.batch_stride, right.column_stride, right.row_stride},
      left.columns,
      plan.output.data,
      divisor_of(down),
      divisor_of(across)});
  return launch;
}

}  // namespace skr::cuda
