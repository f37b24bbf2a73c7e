// Tiles, repeats and differences.
#include "support/array_calls.hpp"

namespace test {
namespace {

Value tile(const Value& array, const Shape& counts) {
  return Value::made_by(
      [&](skr_array* out) { return skr_tile(array, length(counts), counts.data(), out); });
}

Value repeat(const Value& array, int64_t count, int64_t axis) {
  return Value::made_by([&](skr_array* out) { return skr_repeat(array, count, axis, out); });
}

Value repeat_each(const Value& array, const Value& counts, int64_t axis) {
  return Value::made_by([&](skr_array* out) { return skr_repeat_each(array, counts, axis, out); });
}

Value diff(const Value& array, int64_t order, int64_t axis, skr_dtype dtype) {
  return Value::made_by([&](skr_array* out) { return skr_diff(array, order, axis, dtype, out); });
}

TEST(Tile, RepeatsTheWholeArrayAlongItsLastAxes) {
  const Value matrix = transpose(upload(SKR_I16, {2, 2}, {1, 3, 2, 4}));
  EXPECT_TRUE(holds(tile(matrix, {2}), {SKR_I16, {2, 4}, {1, 2, 1, 2, 3, 4, 3, 4}}));
  EXPECT_TRUE(holds(tile(matrix, {2, 1}), {SKR_I16, {4, 2}, {1, 2, 3, 4, 1, 2, 3, 4}}));
  EXPECT_TRUE(holds(tile(Value::of({1, 2}), {2, 2}), {SKR_F64, {2, 4}, {1, 2, 1, 2, 1, 2, 1, 2}}));
  EXPECT_TRUE(holds(tile(Value(7), {}), {SKR_F64, {}, {7}}));
  EXPECT_EQ(tile(matrix, {3, 0, 2}).shape(), (Shape{3, 0, 4}));
  EXPECT_EQ(numbers_in(tile(matrix, Shape(SKR_MAX_RANK, 1))), (Numbers{1, 2, 3, 4}));
}

TEST(Repeat, CopiesEachElementAlikeOrByItsOwnCount) {
  const Value matrix = transpose(upload(SKR_U8, {2, 2}, {1, 3, 2, 4}));
  EXPECT_TRUE(holds(repeat(matrix, 2, 0), {SKR_U8, {4, 2}, {1, 2, 1, 2, 3, 4, 3, 4}}));
  EXPECT_TRUE(holds(repeat(matrix, 2, -1), {SKR_U8, {2, 4}, {1, 1, 2, 2, 3, 3, 4, 4}}));
  EXPECT_TRUE(holds(repeat(matrix, 2, SKR_AXIS_FLAT), {SKR_U8, {8}, {1, 1, 2, 2, 3, 3, 4, 4}}));
  EXPECT_EQ(repeat(matrix, 0, 1).shape(), (Shape{2, 0}));
  EXPECT_TRUE(holds(repeat_each(matrix, upload(SKR_I8, {2}, {1, 2}), 1),
                    {SKR_U8, {2, 3}, {1, 2, 2, 3, 4, 4}}));
  EXPECT_TRUE(holds(repeat_each(matrix, upload(SKR_U64, {4}, {0, 3, 1, 0}), SKR_AXIS_FLAT),
                    {SKR_U8, {4}, {2, 2, 2, 3}}));
  EXPECT_EQ(repeat_each(matrix, Value::full({2}, 0, SKR_I32), 0).shape(), (Shape{0, 2}));
}

TEST(Repeat, FollowsManyCountsWithLongRunsAndGaps) {
  Grid counts = Grid::whole(SKR_I32, {60'001}, 0, 3);
  std::fill_n(counts.values.begin() + 100, 20'000, 0);
  counts.values[30'000] = 50'000;
  Numbers expected;
  for (size_t i = 0; i < counts.values.size(); ++i) {
    expected.insert(expected.end(), static_cast<size_t>(counts.values[i]), i);
  }
  EXPECT_TRUE(holds(repeat_each(sequence(SKR_F32, counts.shape), counts.upload(), 0),
                    {SKR_F32, {std::ssize(expected)}, expected}));
}

TEST(Diff, SubtractsNeighboursInTheTypeAskedFor) {
  const Value squares = upload(SKR_U8, {2, 4}, {1, 4, 9, 16, 0, 0, 1, 1});
  EXPECT_TRUE(holds(diff(squares, 2, -1, SKR_I32), {SKR_I32, {2, 2}, {2, 2, 1, -1}}));
  EXPECT_TRUE(holds(diff(squares, 1, 0, SKR_U8), {SKR_U8, {1, 4}, {255, 252, 248, 241}}));
  EXPECT_TRUE(holds(diff(squares, 1, 1, SKR_BOOL), {SKR_BOOL, {2, 3}, {0, 0, 0, 0, 1, 0}}));
  EXPECT_EQ(diff(squares, 0, 1, SKR_F32).doubles(), squares.doubles());
  EXPECT_EQ(diff(squares, INT64_MAX, 1, SKR_U8).shape(), (Shape{2, 0}));
}

TEST(CopiesAndDifferences, AreLazyAndKeepTheValuesOfTheirCall) {
  const Value matrix = sequence(SKR_F64, {300, 300}).eval();
  std::vector<Value> results;
  EXPECT_EQ(passes([&] {
              results = {tile(matrix, {2, 2}), repeat(matrix, 2, 1), diff(matrix, 1, 0, SKR_F64)};
            }),
            0);
  matrix.assign(Value(0));
  EXPECT_EQ(item(slice(results[0], {at(301), at(302)})), 302);
  EXPECT_EQ(item(slice(results[1], {at(1), at(5)})), 302);
  EXPECT_EQ(item(slice(results[2], {at(1), at(5)})), 300);
}

TEST(CopiesAndDifferences, NameWhatIsWrong) {
  const Value row = Value::of(ramp(3));
  const auto each = [&](const Numbers& counts, skr_dtype dtype = SKR_I64) {
    repeat_each(row, upload(dtype, {std::ssize(counts)}, counts), 0);
  };
  EXPECT_TRUE(throws([&] { tile(row, {2, -4}); }, SKR_ERROR_ARGUMENT, {"-4"}));
  EXPECT_TRUE(throws([&] { tile(row, {INT64_MAX}); }, SKR_ERROR_SHAPE, {"overflows"}));
  EXPECT_TRUE(throws([&] { repeat(row, -1, 0); }, SKR_ERROR_ARGUMENT, {"-1"}));
  EXPECT_TRUE(throws([&] { repeat(row, 2, 1); }, SKR_ERROR_INDEX, {"1"}));
  EXPECT_TRUE(throws([&] { each({1, -5, 9}); }, SKR_ERROR_ARGUMENT, {"-5"}));
  EXPECT_TRUE(throws([&] { each({1, 2}); }, SKR_ERROR_SHAPE, {"[2]", "3"}));
  EXPECT_TRUE(throws([&] { each({1, 2, 3}, SKR_F32); }, SKR_ERROR_TYPE, {"f32"}));
  EXPECT_TRUE(throws([&] { each({0x1p63, 0x1p63, 1}, SKR_U64); }, SKR_ERROR_SHAPE, {"overflows"}));
  EXPECT_TRUE(throws([&] { diff(row, -2, 0, SKR_F64); }, SKR_ERROR_ARGUMENT, {"-2"}));
  EXPECT_TRUE(throws([&] { diff(row, 1, 1, SKR_F64); }, SKR_ERROR_INDEX, {"1"}));
}

}  // namespace
}  // namespace test
