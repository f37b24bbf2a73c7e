#include <cmath>

#include "support/array_calls.hpp"

namespace test {
namespace {

Value cumulate_as(skr_reduction reduction, skr_dtype dtype, const Value& array, int64_t axis) {
  return Value::made_by(
      [&](skr_array* out) { return skr_cumulate(reduction, array, axis, dtype, out); });
}

TEST(RunningTotals, GoAlongTheAxisInTheTypeAskedFor) {
  const Value array = upload(SKR_U8, {2, 3}, {100, 200, 3, 4, 5, 6});
  EXPECT_EQ(numbers_in(cumulate(SKR_REDUCE_SUM, array, -1)), (Numbers{100, 44, 47, 4, 9, 15}));
  EXPECT_TRUE(holds(cumulate_as(SKR_REDUCE_PRODUCT, SKR_I64, array, 0),
                    {SKR_I64, {2, 3}, {100, 200, 3, 400, 1000, 18}}));
  EXPECT_TRUE(holds(cumulate_as(SKR_REDUCE_SUM, SKR_I64, apply(SKR_OP_GREATER, array, Value(4)), 1),
                    {SKR_I64, {2, 3}, {1, 2, 2, 0, 1, 2}}));
  for (const int64_t axis : {0, 1}) {
    EXPECT_EQ(cumulate(SKR_REDUCE_SUM, Value::full({0, 3}, 1), axis).shape(), (Shape{0, 3}));
  }
}

TEST(RunningTotals, ChangeOnlyFromAnInfinityOrANanOn) {
  Grid grid = Grid::whole(SKR_F64, {200'000}, 1, 9);
  grid.values[70'001] = infinity;
  grid.values[150'003] = not_a_number;
  EXPECT_TRUE(holds(cumulate(SKR_REDUCE_SUM, grid.upload(), 0), cumulate(SKR_REDUCE_SUM, grid, 0)));
}

TEST(RunningTotals, ReadViewsAndLeaveThemAlone) {
  const Grid grid = Grid::whole(SKR_I32, {70, 300}, -99, 99);
  const Value array = grid.upload();
  const Slices part{range(69, 30, -2), range(1, 290)};
  for (const int64_t axis : {0, 1}) {
    EXPECT_TRUE(holds(cumulate(SKR_REDUCE_SUM, transpose(slice(array, part)), axis),
                      cumulate(SKR_REDUCE_SUM, transpose(slice(grid, part), {1, 0}), axis)));
  }
  EXPECT_TRUE(holds(array, grid));
}

TEST(RunningTotals, NameABadAxisKindOrType) {
  const Value array = Value::full({2, 3}, 1);
  EXPECT_TRUE(throws([&] { cumulate(SKR_REDUCE_SUM, array, 5); }, SKR_ERROR_INDEX, {"5"}));
  EXPECT_TRUE(throws([&] { cumulate(SKR_REDUCE_SUM, Value(1), 0); }, SKR_ERROR_INDEX, {"0"}));
  EXPECT_TRUE(throws([&] { cumulate(SKR_REDUCE_MEAN, array, 0); }, SKR_ERROR_ARGUMENT, {"mean"}));
  EXPECT_TRUE(
      throws([&] { cumulate_as(SKR_REDUCE_SUM, SKR_BOOL, array, 0); }, SKR_ERROR_TYPE, {"bool"}));
}

class RunningTotalsOfType : public testing::TestWithParam<skr_dtype> {};

TEST_P(RunningTotalsOfType, MatchAPlainLoop) {
  const skr_dtype dtype = GetParam();
  // Odd integers never multiply to 0, and these floats add and multiply exactly in any order.
  Grid grid = Grid::whole(SKR_I64, {4, 300, 5}, 0, 3);
  const Numbers choices = is_float(dtype) ? Numbers{0.5, 1, -1, 2} : Numbers{-3, 1, 101, 12'345};
  for (Number& value : grid.values) {
    value = choices[static_cast<size_t>(value)];
  }
  grid = grid.cast(dtype);
  for (const skr_reduction reduction : {SKR_REDUCE_SUM, SKR_REDUCE_PRODUCT}) {
    for (const int64_t axis : {0, 1, 2}) {
      EXPECT_TRUE(holds(cumulate(reduction, grid.upload(), axis), cumulate(reduction, grid, axis)))
          << "reduction " << reduction << ", axis " << axis;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Numbers, RunningTotalsOfType,
                         testing::ValuesIn(all_dtypes.begin() + 1, all_dtypes.end()),
                         dtype_test_name);

void expect_running_extremes(const Grid& grid, int64_t axis) {
  const Value array = grid.upload();
  for (const skr_reduction kind :
       {SKR_REDUCE_MIN, SKR_REDUCE_MAX, SKR_REDUCE_FMIN, SKR_REDUCE_FMAX}) {
    const Number sign = kind == SKR_REDUCE_MIN || kind == SKR_REDUCE_FMIN ? -1 : 1;
    const Grid expected = map_lines(grid, axis, [&](std::span<Number> line) {
      for (size_t i = 1; i < line.size(); ++i) {
        const bool nan_decides = std::isnan(line[kind <= SKR_REDUCE_MAX ? i : i - 1]);
        line[i] = nan_decides || sign * line[i] > sign * line[i - 1] ? line[i] : line[i - 1];
      }
    });
    // With a tolerance, either zero will do.
    EXPECT_TRUE(holds(cumulate(kind, array, axis), expected, 1e-30)) << kind << " along " << axis;
  }
}

class RunningExtremes : public testing::TestWithParam<skr_dtype> {};

TEST_P(RunningExtremes, MatchAPlainLoop) {
  for (const int64_t axis : {0, 1}) {
    expect_running_extremes(Grid::varied(GetParam(), {40, 70}), axis);
  }
}

INSTANTIATE_TEST_SUITE_P(SomeTypes, RunningExtremes,
                         testing::Values(SKR_BOOL, SKR_I8, SKR_U16, SKR_I64, SKR_F32, SKR_F64),
                         dtype_test_name);

TEST(LongRunningExtremes, CarryAcrossBlocks) {
  for (const Shape& shape : {Shape{120'001}, Shape{30'001, 3}}) {
    Grid grid = Grid::real(SKR_F32, shape, -1, 1);
    for (size_t i = 0; i < grid.values.size(); ++i) {
      grid.values[i] *= i;
    }
    grid.values[0] = shape.size() == 1 ? 0 : not_a_number;
    grid.values[80'000] = not_a_number;
    expect_running_extremes(grid.cast(SKR_F32), 0);
  }
}

class LongRunningTotals : public testing::TestWithParam<std::pair<Shape, int64_t>> {};

TEST_P(LongRunningTotals, CarryAcrossBlocksAndAreTheSameEveryTime) {
  const auto& [shape, axis] = GetParam();
  const Grid whole = Grid::whole(SKR_I64, shape, -1000, 1000);
  EXPECT_TRUE(
      holds(cumulate(SKR_REDUCE_SUM, whole.upload(), axis), cumulate(SKR_REDUCE_SUM, whole, axis)));

  const Grid real = Grid::real(SKR_F32, shape, 0.1, 0.2);
  const Value array = real.upload();
  const Value totals = cumulate(SKR_REDUCE_SUM, array, axis);
  EXPECT_TRUE(holds(totals, cumulate(SKR_REDUCE_SUM, real, axis), 2 * epsilon_of(SKR_F32)));

  const Value thirds = array.cast(SKR_F64) / 3.0;
  const Doubles first = cumulate(SKR_REDUCE_SUM, thirds, axis).doubles();
  for (const char* count : {"1", "7"}) {
    const Setting threads("threads", count);
    EXPECT_TRUE(cumulate(SKR_REDUCE_SUM, thirds, axis).doubles() == first) << count << " threads";
  }
}

INSTANTIATE_TEST_SUITE_P(
    Shapes, LongRunningTotals,
    testing::Values(std::pair(Shape{1'300'001}, 0), std::pair(Shape{3, 100'003}, 1),
                    std::pair(Shape{3, 100'003}, 0), std::pair(Shape{40, 2048}, 1),
                    std::pair(Shape{300, 2049}, 1), std::pair(Shape{100'003, 3}, 0),
                    std::pair(Shape{100'003, 3}, 1), std::pair(Shape{3, 401, 259}, 1)));

}  // namespace
}  // namespace test
