#include <algorithm>

#include "support/array_calls.hpp"

namespace test {
namespace {

Value indices(const Numbers& list, skr_dtype dtype = SKR_I64) {
  return upload(dtype, {std::ssize(list)}, list);
}

void scatter(const Value& target, const Value& positions, int64_t axis, const Value& values) {
  ok(skr_scatter(target, positions, axis, values));
}

Value compress(const Value& array, const Value& mask) {
  return Value::made_by([&](skr_array* out) { return skr_compress(array, mask, out); });
}

TEST(Gather, ReplacesTheAxisWithTheShapeOfTheIndices) {
  const Value matrix = Value::of({2, 3}, ramp(6));
  EXPECT_TRUE(holds(gather(matrix, indices({1, -2, 1}), 0),
                    {SKR_F64, {3, 3}, {3, 4, 5, 0, 1, 2, 3, 4, 5}}));
  EXPECT_TRUE(holds(gather(matrix, upload(SKR_I64, {2, 2}, {2, 0, -1, 1}), -1),
                    {SKR_F64, {2, 2, 2}, {2, 0, 2, 1, 5, 3, 5, 4}}));
  EXPECT_TRUE(holds(gather(matrix, upload(SKR_I64, {}, {1}), 1), {SKR_F64, {2}, {1, 4}}));
  EXPECT_TRUE(holds(gather(matrix, indices({}), 1), {SKR_F64, {2, 0}, {}}));
}

TEST(Gather, FlatIndicesCountThroughTheViewNotItsStorage) {
  const Value matrix = Value::of({2, 3}, ramp(6));
  EXPECT_EQ(gather(transpose(matrix), indices({1, 2, -2}), SKR_AXIS_FLAT).doubles(),
            (Doubles{3, 1, 2}));
  EXPECT_EQ(gather(broadcast(matrix * 2.0, {4, 2, 3}), indices({23, 7}), SKR_AXIS_FLAT).doubles(),
            (Doubles{10, 2}));
}

TEST(Gather, TakesIndicesOfEveryIntegerType) {
  const Value row = Value::of(ramp(300));
  for (skr_dtype dtype = SKR_I8; dtype <= SKR_U64; ++dtype) {
    const Number far = least_of(dtype) < 0 ? -100 : 200;
    EXPECT_EQ(gather(row, indices({127, far}, dtype), 0).doubles(), (Doubles{127, 200})) << dtype;
  }
}

TEST(Gather, GivesACopy) {
  const Value row = Value::of({1, 2, 3});
  const Value positions = indices({2, 0});
  const Value picked = gather(row, positions, 0);
  row.assign(Value(0));
  positions.assign(Value(99));
  EXPECT_EQ(picked.doubles(), (Doubles{3, 1}));
}

TEST(Scatter, BroadcastsAndCastsTheValues) {
  const Value matrix = Value::full({2, 3}, 0, SKR_I16);
  scatter(matrix, indices({-1, 0}), 1, Value::of({2, 1}, Doubles{1.5, 2.5}));
  EXPECT_EQ(numbers_in(matrix), (Numbers{1, 0, 1, 2, 0, 2}));
  scatter(transpose(matrix), indices({3, 0}), SKR_AXIS_FLAT, Value::of({7, 8}));
  scatter(matrix, indices({}), 0, Value(9));
  EXPECT_EQ(numbers_in(matrix), (Numbers{8, 0, 1, 2, 7, 2}));
}

TEST(Scatter, ReadsItsIndicesAndValuesFirstAndSparesPendingReaders) {
  const Value row = indices({1, 2, 3, 0});
  const Value earlier = row + 10.0;
  scatter(row, row, 0, row);
  EXPECT_EQ(numbers_in(row), (Numbers{0, 1, 2, 3}));
  scatter(row, indices({3, 2, 1, 0}), 0, row);
  EXPECT_EQ(numbers_in(row), (Numbers{3, 2, 1, 0}));
  EXPECT_EQ(numbers_in(earlier), (Numbers{11, 12, 13, 10}));
}

class LargeSelections : public testing::TestWithParam<skr_dtype> {};

TEST_P(LargeSelections, GatherAndScatterAlongEachAxisWithTheLastRepeatWinning) {
  const skr_dtype dtype = GetParam();
  const Shape shape{30, 41, 3};
  const Grid grid = Grid::whole(dtype, shape, 0, 1 << 30);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Grid list = Grid::whole(SKR_I32, {400}, 1, shape[axis] - 1);
    Shape picked_shape = shape;
    picked_shape[axis] = 400;
    const Grid values = Grid::whole(dtype, picked_shape, 0, 1 << 20);
    const int64_t inner = count_of({shape.begin() + static_cast<int64_t>(axis) + 1, shape.end()});
    Grid gathered = values;
    Grid scattered = grid;
    for (int64_t i = 0; i < count_of(picked_shape); ++i) {
      const auto index = static_cast<int64_t>(list.values[static_cast<size_t>(i / inner % 400)]);
      const auto place =
          static_cast<size_t>((i / inner / 400 * shape[axis] + index) * inner + i % inner);
      gathered.values[static_cast<size_t>(i)] = grid.values[place];
      scattered.values[place] = values.values[static_cast<size_t>(i)];
    }
    const Value array = grid.upload();
    EXPECT_TRUE(holds(gather(array, list.upload(), static_cast<int64_t>(axis)), gathered));
    scatter(array, list.upload(), static_cast<int64_t>(axis), values.upload());
    EXPECT_TRUE(holds(array, scattered)) << "axis " << axis;
  }
}

TEST_P(LargeSelections, MoveWholeRowsOfViewsAndFillThem) {
  const skr_dtype dtype = GetParam();
  for (const int64_t length : {9, 40'003}) {
    const Grid list = Grid::whole(SKR_I16, {length == 9 ? 700 : 4}, -5, 3);
    const Grid values = Grid::whole(dtype, {list.shape[0], length}, 0, 1 << 20);
    const Slices inner{range(5, 5, -1), range(1, length)};
    const Grid whole = Grid::whole(dtype, {6, length + 2}, 0, 1 << 30);
    Grid rows = slice(whole, inner);
    const auto row_at = [&](int64_t i) {
      return rows.values.begin() +
             (static_cast<int64_t>(list.values[static_cast<size_t>(i)]) + 5) % 5 * length;
    };
    Grid gathered{dtype, values.shape, {}};
    for (int64_t i = 0; i < list.shape[0]; ++i) {
      gathered.values.insert(gathered.values.end(), row_at(i), row_at(i) + length);
    }
    const Value view = slice(whole.upload(), inner);
    EXPECT_TRUE(holds(gather(view, list.upload(), 0).eval(), gathered));

    for (int64_t i = 0; i < list.shape[0]; ++i) {
      std::copy_n(values.values.begin() + i * length, length, row_at(i));
    }
    scatter(view, list.upload(), 0, transpose(transpose(values, {1, 0}).upload()));
    EXPECT_TRUE(holds(view, rows));

    for (int64_t i = 0; i < list.shape[0]; ++i) {
      std::fill_n(row_at(i), length, 7);
    }
    scatter(view, list.upload(), 0, upload(dtype, {}, {7}));
    EXPECT_TRUE(holds(view, rows));
  }
}

TEST_P(LargeSelections, MasksOfAnyDensityPickInOrder) {
  constexpr int64_t count = 200'003;
  const Grid grid = Grid::whole(GetParam(), {count}, 0, 1 << 30);
  const Grid draws = Grid::whole(SKR_I32, {count}, 0, 9999);
  const Value array = grid.upload();
  for (const double threshold : {0, 1, 5000, 10'000}) {
    Numbers positions;
    Numbers picked;
    for (size_t i = 0; i < count; ++i) {
      if (draws.values[i] < threshold) {
        positions.push_back(i);
        picked.push_back(grid.values[i]);
      }
    }
    const Value mask = apply(SKR_OP_LESS, draws.upload(), Value(threshold));
    EXPECT_TRUE(holds(where(mask), {SKR_I64, {std::ssize(picked)}, positions}));
    EXPECT_TRUE(holds(compress(array, mask), {GetParam(), {std::ssize(picked)}, picked}));
  }
}

INSTANTIATE_TEST_SUITE_P(EveryWidth, LargeSelections,
                         testing::Values(SKR_U8, SKR_I16, SKR_F32, SKR_F64), dtype_test_name);

TEST(Scatter, KeepsTheLastOfAMillionRepeats) {
  const Value target = Value::full({1000}, 0, SKR_I64);
  const Value counted = sequence(SKR_I64, {1'000'000});
  scatter(target, apply(SKR_OP_REMAINDER, counted, Value(1000)), 0, counted);
  EXPECT_EQ(target.doubles(), ramp(1000, 999'000));
}

TEST(Masks, OfAnyTypeAndLayoutAreReadInRowMajorOrder) {
  const Value mask = transpose(upload(SKR_F64, {2, 3}, {0, 0.25, -0.0, not_a_number, 0, 256}));
  EXPECT_EQ(numbers_in(where(mask)), (Numbers{1, 2, 5}));
  const Value reversed = slice(Value::of({3, 2}, ramp(6)), {range(2, 3, -1)});
  EXPECT_EQ(compress(reversed, mask).doubles(), (Doubles{5, 2, 1}));
  EXPECT_TRUE(holds(where(Value(1)), {SKR_I64, {1}, {0}}));
  EXPECT_TRUE(holds(where(Value::full({3, 0}, 1)), {SKR_I64, {0}, {}}));
  EXPECT_TRUE(
      throws([&] { compress(reversed, transpose(mask)); }, SKR_ERROR_SHAPE, {"[3, 2]", "[2, 3]"}));
}

TEST(Masks, GivePositionsInEitherWidthAroundTheEndsOfTiles) {
  for (const int64_t count : {31, 4095, 4096, 4097, 12'321}) {
    const Grid mask = Grid::whole(SKR_BOOL, {count}, 0, 2);
    Numbers positions;
    for (size_t i = 1; i < mask.values.size(); ++i) {
      positions.insert(positions.end(), static_cast<size_t>(mask.values[i]), i - 1);
    }
    const Value unaligned = slice(mask.upload(), {range(1, count - 1)});
    for (const skr_dtype dtype : {SKR_I32, SKR_I64}) {
      const Value found =
          Value::made_by([&](skr_array* out) { return skr_where_as(unaligned, dtype, out); });
      EXPECT_TRUE(holds(found, {dtype, {std::ssize(positions)}, positions}));
    }
  }
  skr_array result = 0;
  EXPECT_TRUE(failed(skr_where_as(Value(1), SKR_U8, &result), SKR_ERROR_TYPE, {"u8"}));
  EXPECT_TRUE(failed(skr_where_as(Value::full({3, 1 << 30}, 0), SKR_I32, &result), SKR_ERROR_TYPE,
                     {"i32"}));
}

TEST(Indices, OutOfRangeAreNamedAndNothingIsWritten) {
  const Value row = Value::of(ramp(37));
  Numbers many(200'000, 1);
  many.back() = 4242;
  const std::vector<std::pair<Value, std::string>> cases{
      {indices({0, 37}), "37"},
      {indices({0, -38}, SKR_I8), "-38"},
      {indices({0, 0x1p32}), "4294967296"},
      {indices({0, INT64_MIN}), "-9223372036854775808"},
      {indices({0, UINT64_MAX}, SKR_U64), "18446744073709551615"},
      {indices(many), "4242"}};
  for (const auto& [list, culprit] : cases) {
    skr_array result = 0;
    EXPECT_TRUE(failed(skr_gather(row, list, 0, &result), SKR_ERROR_INDEX, {culprit, "37"}));
    EXPECT_EQ(result, 0U);
    EXPECT_TRUE(
        failed(skr_scatter(row, list, SKR_AXIS_FLAT, Value(-1)), SKR_ERROR_INDEX, {culprit}));
  }
  EXPECT_EQ(row.doubles(), ramp(37));
  EXPECT_TRUE(throws([] { gather(Value::full({0}, 0), indices({0}), 0); }, SKR_ERROR_INDEX));
  EXPECT_TRUE(
      throws([] { gather(Value::full({0, 3}, 0), indices({5}), 1); }, SKR_ERROR_INDEX, {"5"}));
}

TEST(Indices, OtherMisuseIsNamedAndNothingIsWritten) {
  const Value row = Value::of(ramp(5));
  const Value two = indices({0, 1});
  EXPECT_TRUE(throws([&] { gather(row, Value::of({1}), 0); }, SKR_ERROR_TYPE, {"f64"}));
  EXPECT_TRUE(throws([&] { gather(row, indices({1}, SKR_BOOL), 0); }, SKR_ERROR_TYPE, {"bool"}));
  EXPECT_TRUE(throws([&] { gather(row, two, 3); }, SKR_ERROR_INDEX, {"3"}));
  EXPECT_TRUE(
      failed(skr_scatter(row, two, 0, Value::of({7, 8, 9})), SKR_ERROR_SHAPE, {"[3]", "[2]"}));
  EXPECT_TRUE(failed(skr_scatter(broadcast(row, {2, 5}), two, 1, Value(7)), SKR_ERROR_ARGUMENT,
                     {"broadcast"}));
  EXPECT_EQ(row.doubles(), ramp(5));
}

}  // namespace
}  // namespace test
