#include "support/array_calls.hpp"

namespace test {
namespace {

Value counting(const Shape& shape) { return Grid::counting(shape, SKR_F64).upload(); }

TEST(Slices, TakeAnyStepAndCountNegativeIndicesFromTheEnd) {
  const Value row = counting({10});
  EXPECT_EQ(slice(row, {range(1, 3, 3)}).doubles(), (Doubles{1, 4, 7}));
  EXPECT_EQ(slice(row, {range(-1, 4, -3)}).doubles(), (Doubles{9, 6, 3, 0}));
  EXPECT_EQ(slice(row, {range(4, 1, INT64_MAX)}).doubles(), Doubles{4});
  EXPECT_EQ(slice(slice(row, {range(9, 10, -1)}), {range(7, 3, -2)}).doubles(), (Doubles{2, 4, 6}));
  EXPECT_TRUE(holds(slice(row, {at(-2)}), {SKR_F64, {}, {8}}));
  EXPECT_TRUE(holds(slice(row, {range(99, 0)}), {SKR_F64, {0}, {}}));
}

TEST(Slices, DropAndAddAxesAndKeepTheRestWhole) {
  const Value cube = counting({2, 3, 2});
  EXPECT_TRUE(
      holds(slice(cube, {at(1), new_axis, range(2, 2, -2)}), {SKR_F64, {1, 2, 2}, {10, 11, 6, 7}}));
  EXPECT_TRUE(holds(slice(cube, {whole_axis, at(0), at(1), new_axis}), {SKR_F64, {2, 1}, {1, 7}}));
  EXPECT_TRUE(holds(slice(cube, {}), Grid::counting({2, 3, 2}, SKR_F64)));
}

TEST(Slices, OutOfRangeAreNamed) {
  const Value matrix = counting({4, 13});
  const auto refused = [&](const skr_slice& part, skr_status status,
                           std::initializer_list<std::string> words) {
    return throws([&] { slice(matrix, {whole_axis, part}); }, status, words);
  };
  EXPECT_TRUE(refused(at(13), SKR_ERROR_INDEX, {"13"}));
  EXPECT_TRUE(refused(at(-14), SKR_ERROR_INDEX, {"-14", "13"}));
  EXPECT_TRUE(refused(at(INT64_MIN), SKR_ERROR_INDEX, {"-9223372036854775808"}));
  EXPECT_TRUE(refused(range(7, 7), SKR_ERROR_INDEX, {"7", "13"}));
  EXPECT_TRUE(refused(range(5, 4, -2), SKR_ERROR_INDEX, {"5", "13"}));
  EXPECT_TRUE(refused(range(0, 5, int64_t{1} << 62), SKR_ERROR_INDEX, {"13"}));
  EXPECT_TRUE(refused(range(0, 3, INT64_MIN), SKR_ERROR_INDEX, {"13"}));
  EXPECT_TRUE(refused(range(0, -2), SKR_ERROR_ARGUMENT, {"-2"}));
  EXPECT_TRUE(refused(range(0, 2, 0), SKR_ERROR_ARGUMENT, {"step"}));
  EXPECT_TRUE(refused({77, 0, 0, 0}, SKR_ERROR_ARGUMENT, {"77"}));
  EXPECT_TRUE(throws([&] { slice(matrix, Slices(3, at(0))); }, SKR_ERROR_INDEX, {"3", "[4, 13]"}));
  EXPECT_TRUE(throws([&] { slice(matrix, Slices(31, new_axis)); }, SKR_ERROR_SHAPE, {"33"}));
}

TEST(Transposes, PermuteOrReverseTheAxes) {
  EXPECT_TRUE(holds(transpose(counting({2, 3})), {SKR_F64, {3, 2}, {0, 3, 1, 4, 2, 5}}));
  EXPECT_TRUE(holds(transpose(counting({2, 2, 3}), {-1, 0, 1}),
                    {SKR_F64, {3, 2, 2}, {0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11}}));
  const Value matrix = counting({2, 3});
  EXPECT_TRUE(throws([&] { transpose(matrix, {0, 5}); }, SKR_ERROR_INDEX, {"5"}));
  EXPECT_TRUE(throws([&] { transpose(matrix, {1, -1}); }, SKR_ERROR_ARGUMENT, {"1"}));
  EXPECT_TRUE(throws([&] { transpose(matrix, {0}); }, SKR_ERROR_ARGUMENT, {"[0]", "[2, 3]"}));
}

class TransposedCopies : public testing::TestWithParam<skr_dtype> {};

TEST_P(TransposedCopies, AreRightToTheRaggedEdgeOfEveryTile) {
  const std::vector<std::pair<Shape, Shape>> cases{{{257, 515}, {1, 0}},
                                                   {{3, 20'001}, {1, 0}},
                                                   {{20'001, 3}, {1, 0}},
                                                   {{5, 67, 131}, {0, 2, 1}},
                                                   {{67, 5, 131}, {2, 1, 0}}};
  for (const auto& [shape, axes] : cases) {
    const Grid grid = Grid::whole(GetParam(), shape, 0, 1 << 30);
    const Grid expected = transpose(grid, axes);
    EXPECT_TRUE(holds(transpose(grid.upload(), axes).cast(GetParam()), expected));
    const Value target = Value::full(shape, 0, GetParam()).eval();
    transpose(target, axes).assign(expected.upload());
    EXPECT_TRUE(holds(target, grid));
  }
}

INSTANTIATE_TEST_SUITE_P(EveryWidth, TransposedCopies,
                         testing::Values(SKR_U8, SKR_I16, SKR_F32, SKR_F64), dtype_test_name);

TEST(Diagonals, FollowTheOffsetAndBecomeTheLastAxis) {
  const Value matrix = counting({3, 4});
  EXPECT_EQ(diagonal(matrix, 0, 1, 0).doubles(), (Doubles{0, 5, 10}));
  EXPECT_EQ(diagonal(matrix, 0, 1, 2).doubles(), (Doubles{2, 7}));
  EXPECT_EQ(diagonal(matrix, -2, -1, -1).doubles(), (Doubles{4, 9}));
  EXPECT_EQ(diagonal(matrix, 1, 0, 1).doubles(), (Doubles{4, 9}));
  for (const int64_t offset : {int64_t{4}, int64_t{-3}, INT64_MAX, INT64_MIN}) {
    EXPECT_EQ(diagonal(matrix, 0, 1, offset).shape(), Shape{0}) << offset;
  }
  EXPECT_TRUE(
      holds(diagonal(counting({2, 3, 2}), 0, 2, 0), {SKR_F64, {3, 2}, {0, 7, 2, 9, 4, 11}}));
  EXPECT_TRUE(throws([&] { diagonal(matrix, 0, 7, 0); }, SKR_ERROR_INDEX, {"7"}));
  EXPECT_TRUE(throws([&] { diagonal(matrix, 1, -1, 0); }, SKR_ERROR_ARGUMENT, {"1"}));
}

TEST(WindowViews, StartAStepApartAndRunAlongANewLastAxis) {
  const Value row = counting({8});
  EXPECT_TRUE(holds(windows(row, 3, 2, 0), {SKR_F64, {3, 3}, {0, 1, 2, 2, 3, 4, 4, 5, 6}}));
  EXPECT_TRUE(holds(windows(row, 2, 5, -1), {SKR_F64, {2, 2}, {0, 1, 5, 6}}));
  EXPECT_TRUE(holds(windows(row, 2, INT64_MAX, 0), {SKR_F64, {1, 2}, {0, 1}}));
  EXPECT_EQ(windows(slice(row, {range(7, 3, -2)}), 2, 1, 0).doubles(), (Doubles{7, 5, 5, 3}));
  EXPECT_TRUE(
      holds(windows(counting({3, 2}), 2, 1, 0), {SKR_F64, {2, 2, 2}, {0, 2, 1, 3, 2, 4, 3, 5}}));
  EXPECT_EQ(windows(counting({0, 5}), 5, 1, 1).shape(), (Shape{0, 1, 5}));
}

TEST(WindowViews, CanBeWrittenThroughOnlyIfTheyDoNotOverlap) {
  const Value row = counting({6});
  const Value overlapping = windows(row, 3, 2, 0);
  EXPECT_EQ(overlapping.info().writable, 0);
  EXPECT_TRUE(throws([&] { overlapping.assign(Value(9)); }, SKR_ERROR_ARGUMENT, {"windows"}));
  windows(row, 2, 3, 0).assign(Value(9));
  EXPECT_EQ(overlapping.doubles(), (Doubles{9, 9, 2, 2, 9, 9}));
}

TEST(WindowViews, ThatDoNotFitAreRefused) {
  const Value matrix = counting({4, 13});
  EXPECT_TRUE(throws([&] { windows(matrix, 14, 1, 1); }, SKR_ERROR_SHAPE, {"14", "[4, 13]"}));
  EXPECT_TRUE(throws([&] { windows(matrix, 0, 1, 1); }, SKR_ERROR_ARGUMENT, {"length of 0"}));
  EXPECT_TRUE(throws([&] { windows(matrix, 2, -1, 1); }, SKR_ERROR_ARGUMENT, {"step of -1"}));
  EXPECT_TRUE(throws([&] { windows(matrix, 2, 1, 2); }, SKR_ERROR_INDEX, {"axis 2"}));
  EXPECT_TRUE(throws([&] { windows(counting(Shape(32, 1)), 1, 1, 0); }, SKR_ERROR_SHAPE, {"33"}));
  const Value vast = broadcast(counting({1}), {int64_t{1} << 40});
  EXPECT_TRUE(throws([&] { windows(vast, int64_t{1} << 39, 1, 0); }, SKR_ERROR_SHAPE, {"large"}));
}

TEST(Broadcasts, RepeatAndCannotBeWrittenThrough) {
  const Value column = counting({2, 1});
  const Value repeated = broadcast(column, {2, 2, 3});
  EXPECT_EQ(repeated.doubles(), (Doubles{0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1}));
  EXPECT_EQ(repeated.info().writable, 0);
  EXPECT_TRUE(throws([&] { repeated.assign(Value(9)); }, SKR_ERROR_ARGUMENT, {"broadcast"}));
  EXPECT_EQ(column.doubles(), (Doubles{0, 1}));
  broadcast(column, {1, 2, 1}).assign(Value(9));
  EXPECT_EQ(repeated.doubles(), Doubles(12, 9));
  EXPECT_EQ(broadcast(column, {2, 0}).shape(), (Shape{2, 0}));
  EXPECT_TRUE(throws([&] { broadcast(column, {3, 5}); }, SKR_ERROR_SHAPE, {"[2, 1]", "[3, 5]"}));
  EXPECT_TRUE(throws([&] { broadcast(column, {2}); }, SKR_ERROR_SHAPE, {"[2, 1]", "[2]"}));
  EXPECT_TRUE(throws([&] { broadcast(column, {2, INT64_MAX}); }, SKR_ERROR_SHAPE, {"overflows"}));
}

TEST(Reshapes, ShareStorageWhereverStridesAllow) {
  const Value matrix = counting({4, 6});
  const Value evens = reshape(slice(matrix, {whole_axis, range(0, 3, 2)}), {2, 1, 6});
  EXPECT_TRUE(holds(evens, {SKR_F64, {2, 1, 6}, {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22}}));
  const Value split = reshape(transpose(matrix), {3, 2, 4});
  EXPECT_EQ(slice(split, {at(1), at(1)}).doubles(), (Doubles{3, 9, 15, 21}));
  evens.assign(Value(-1));
  EXPECT_EQ(slice(matrix, {at(3)}).doubles(), (Doubles{-1, 19, -1, 21, -1, 23}));
  EXPECT_EQ(reshape(counting({0, 3}), {5, 0}).shape(), (Shape{5, 0}));
}

TEST(Reshapes, AreRefusedOtherwiseUntilTheArrayIsCopied) {
  const Value turned = transpose(counting({2, 3}));
  EXPECT_TRUE(throws([&] { reshape(turned, {6}); }, SKR_ERROR_NOT_SUPPORTED, {"[3, 2]", "[6]"}));
  EXPECT_TRUE(throws([&] { reshape(turned, {7}); }, SKR_ERROR_SHAPE, {"[3, 2]", "[7]"}));
  EXPECT_EQ(reshape(turned.cast(SKR_F64), {6}).doubles(), (Doubles{0, 3, 1, 4, 2, 5}));
}

TEST(Views, RunNothingAndOutliveTheirArray) {
  Value array = counting({3, 3}) * 2.0;
  Value view;
  EXPECT_EQ(passes([&] {
              const Value stack = broadcast(reshape(transpose(array), {1, 3, 3}), {2, 3, 3});
              view = slice(diagonal(stack, 1, 2, 1), {at(1)});
            }),
            0);
  array = Value();
  EXPECT_EQ(view.doubles(), (Doubles{6, 14}));
}

TEST(Views, SeeEachOthersWritesButCopiesDoNot) {
  const Value matrix = counting({2, 3}) + 0.0;
  const Value column = slice(matrix, {whole_axis, at(1)});
  const Value copy = matrix.cast(SKR_F64);
  diagonal(matrix, 0, 1, 0).assign(upload(SKR_I8, {2}, {-7, -8}));
  EXPECT_EQ(column.doubles(), (Doubles{1, -8}));
  slice(copy, {at(0)}).assign(Value(9));
  EXPECT_EQ(matrix.doubles(), (Doubles{-7, 1, 2, 3, -8, 5}));
  EXPECT_EQ(copy.doubles(), (Doubles{9, 9, 9, 3, 4, 5}));
}

TEST(Assignment, OfAWrongShapeChangesNothing) {
  const Value matrix = counting({2, 3});
  EXPECT_TRUE(
      throws([&] { slice(matrix, {at(0)}).assign(matrix); }, SKR_ERROR_SHAPE, {"[2, 3]", "[3]"}));
  EXPECT_EQ(matrix.doubles(), ramp(6));
}

class Overlap : public testing::TestWithParam<int64_t> {};

TEST_P(Overlap, ActsAsIfTheSourceWereReadFirst) {
  const int64_t side = GetParam();
  const int64_t count = side * side;
  const std::vector<std::pair<skr_slice, skr_slice>> moves{
      {range(1, count - 1), range(0, count - 1)},
      {range(0, count - 1), range(1, count - 1)},
      {range(0, count), range(count - 1, count, -1)},
      {range(0, count / 2, 2), range(0, count / 2)},
      {range(1, count / 2, 2), range(0, count / 2, 2)},
      {range(count / 4, side), range(count / 4 + 1, side)}};
  for (const auto& [to, from] : moves) {
    Grid expected = Grid::counting({count}, SKR_F64);
    const Value array = expected.upload();
    slice(array, {to}).assign(slice(array, {from}));
    for (int64_t i = 0; i < to.count; ++i) {
      expected.values[static_cast<size_t>(to.start + i * to.step)] = from.start + i * from.step;
    }
    EXPECT_TRUE(holds(array, expected)) << "from " << from.start << " to " << to.start;
  }

  const Grid square = Grid::counting({side, side}, SKR_F64);
  const Value matrix = square.upload();
  matrix.assign(transpose(matrix));
  EXPECT_TRUE(holds(matrix, transpose(square, {1, 0})));
  matrix.assign(matrix - slice(matrix, {at(0)}));
  EXPECT_TRUE(holds(matrix, broadcast(Grid::counting({side, 1}, SKR_F64), {side, side})));
}

INSTANTIATE_TEST_SUITE_P(Sides, Overlap, testing::Values(3, 600),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test
