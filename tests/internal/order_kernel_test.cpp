#include "backends/cuda/order/order_launch.hpp"
#include "internal/kernels_fixture.hpp"

namespace skr::cuda {
namespace {

OrderPlan filter_of(DType type, const std::array<int64_t, 3>& sides, bool is_median) {
  OrderPlan plan;
  plan.type = type;
  for (size_t axis = 0; axis < 3; ++axis) {
    plan.frame.axes[axis] = {2000, 1, 1, sides[axis], sides[axis] / 2};
    plan.count *= sides[axis];
  }
  plan.rank = is_median ? plan.count / 2 : 0;
  return plan;
}

TEST_F(KernelFamilies, RankFiltersCompile) {
  for (const OrderPlan& plan :
       {filter_of(DType::U8, {1, 3, 3}, true), filter_of(DType::F64, {2, 2, 2}, true),
        filter_of(DType::I16, {1, 15, 15}, true), filter_of(DType::F64, {5, 5, 5}, true),
        filter_of(DType::F32, {1, 3, 3}, false), filter_of(DType::I64, {1, 15, 15}, false),
        filter_of(DType::Bool, {1, 1, 1000}, false)}) {
    expect_compiles(plan_launch(plan).value_or(Launch(Family::Fixed)));
  }
}

TEST_F(KernelFamilies, AWindowTooLargeForOneKernelIsWalked) {
  const OrderPlan plan = filter_of(DType::F32, {1, 40, 40}, true);
  EXPECT_FALSE(plan_launch(plan).has_value());
  const WalkTables tables(plan);
  expect_compiles(plan_walk(plan, tables.walk, 0, 1, [](size_t) { return nullptr; }).back());
}

}  // namespace
}  // namespace skr::cuda
