#include <algorithm>
#include <cmath>

#include "support/array_calls.hpp"

namespace test {
namespace {

struct Along {
  Shape axes{};  ///< none for all
  skr_nan_rule nan = SKR_NAN_SPREADS;
  bool keepdims = false;

  skr_rank_options options() const {
    return {sizeof(skr_rank_options), axes.empty() ? nullptr : axes.data(), length(axes), keepdims,
            nan};
  }
};

Value median(const Value& array, skr_dtype dtype, const Along& along = {}) {
  const skr_rank_options options = along.options();
  return Value::made_by([&](skr_array* out) { return skr_median(array, dtype, &options, out); });
}

Value percentile(const Value& array, const Doubles& percents, const Along& along = {},
                 skr_dtype dtype = SKR_F64) {
  const skr_rank_options options = along.options();
  return Value::made_by([&](skr_array* out) {
    return skr_percentile(array, length(percents), percents.data(), dtype, &options, out);
  });
}

/// Each row's elements that have a rank, in order. None if the result is NaN.
std::vector<Numbers> ranked_rows(const Grid& matrix, skr_nan_rule nan) {
  std::vector<Numbers> rows;
  for (auto first = matrix.values.begin(); first != matrix.values.end(); first += matrix.shape[1]) {
    Numbers& row = rows.emplace_back(first, first + matrix.shape[1]);
    const size_t nans = std::erase_if(row, [](Number x) { return std::isnan(x); });
    std::sort(row.data(), row.data() + row.size());
    if (nan != SKR_NAN_SKIPPED && nans > 0) {
      row.resize(nan == SKR_NAN_LAST ? row.size() + nans : 0, not_a_number);
    }
  }
  return rows;
}

Number middle_of(const Numbers& row, skr_dtype dtype) {
  if (row.empty()) {
    return not_a_number;
  }
  const Number lower = row[(row.size() - 1) / 2];
  const Number upper = row[row.size() / 2];
  if (!is_float(dtype)) {
    const __int128_t half = (static_cast<__int128_t>(lower) + static_cast<__int128_t>(upper)) / 2;
    return static_cast<Number>(half);
  }
  return converted((lower + upper) / 2, dtype, dtype);
}

/// The expected value, and how far rounding may take a result from it.
std::pair<Number, Number> percentile_of(const Numbers& row, double percent) {
  if (row.empty()) {
    return {not_a_number, 0};
  }
  const double place = percent / 100 * static_cast<double>(row.size() - 1);
  const Number part = place - std::floor(place);
  const Number lower = row[static_cast<size_t>(place)];
  const Number upper = row[static_cast<size_t>(std::ceil(place))];
  return {part == 0 ? lower : lower * (1 - part) + upper * part,
          4 * epsilon_of(SKR_F64) * (std::abs(lower) + std::abs(upper)) + 1e-323L};
}

bool is_near(Number found, Number wanted, Number allowed) {
  return std::isfinite(wanted) ? std::abs(found - wanted) <= allowed : identical(found, wanted);
}

void expect_ranks(const Grid& matrix, skr_nan_rule nan, const Doubles& percents) {
  const std::vector<Numbers> rows = ranked_rows(matrix, nan);
  const Value array = matrix.upload();
  const Numbers medians = numbers_in(median(array, matrix.dtype, {{1}, nan}));
  const Numbers found = numbers_in(percentile(array, percents, {{-1}, nan}));
  ASSERT_EQ(medians.size(), rows.size());
  ASSERT_EQ(found.size(), rows.size() * percents.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    // The reference rounds twice.
    const Number middle = middle_of(rows[row], matrix.dtype);
    const Number slack = matrix.dtype == SKR_F64 ? epsilon_of(SKR_F64) * std::abs(middle) : 0;
    ASSERT_TRUE(is_near(medians[row], middle, slack))
        << "row " << row << " of " << matrix.shape[1] << " by rule " << nan << " has the median "
        << to_text(medians[row]) << ", not " << to_text(middle);
    for (size_t i = 0; i < percents.size(); ++i) {
      const auto [wanted, allowed] = percentile_of(rows[row], percents[i]);
      const Number value = found[i * rows.size() + row];
      ASSERT_TRUE(is_near(value, wanted, allowed))
          << "row " << row << " of " << matrix.shape[1] << " by rule " << nan << " has "
          << to_text(value) << " at " << percents[i] << ", not " << to_text(wanted);
    }
  }
}

Doubles seven_percents() { return {50, 0, 99.9, 25, 100, 25, 3.7}; }

TEST(Ranks, FollowTheRuleForNan) {
  const Number nan = not_a_number;
  const Value array = upload(SKR_F32, {3, 4}, {1, nan, 3, 7, nan, nan, nan, nan, 4, 3, 2, 1});
  EXPECT_TRUE(holds(median(array, SKR_F32, {{1}}), {SKR_F32, {3}, {nan, nan, 2.5}}));
  EXPECT_TRUE(holds(median(array, SKR_F32, {{1}, SKR_NAN_SKIPPED}), {SKR_F32, {3}, {3, nan, 2.5}}));
  EXPECT_TRUE(holds(median(array, SKR_F64, {{1}, SKR_NAN_LAST}), {SKR_F64, {3}, {5, nan, 2.5}}));
  EXPECT_TRUE(holds(percentile(array, {25, 100}, {{1}, SKR_NAN_SKIPPED}, SKR_F32),
                    {SKR_F32, {2, 3}, {2, nan, 1.75, 7, nan, 4}}));
}

TEST(Ranks, NeitherOverflowNorMakeNanBesideAnInfinity) {
  EXPECT_EQ(item(median(upload(SKR_I8, {2}, {100, 121}), SKR_I8)), 110);
  EXPECT_EQ(item(median(upload(SKR_I8, {2}, {-128, -125}), SKR_I8)), -126);
  EXPECT_EQ(item(median(upload(SKR_I8, {2}, {100, 121}), SKR_F32)), 110.5);
  EXPECT_EQ(item(median(Value::full({40}, 1.5e308), SKR_F64)), 1.5e308);
  EXPECT_EQ(item(median(Value::full({40}, 5e-324), SKR_F64)), 5e-324);
  EXPECT_EQ(percentile(Value::of({1e308, -1e308}), {50}).doubles(), Doubles{0});
  EXPECT_EQ(numbers_in(percentile(upload(SKR_F64, {3}, {infinity, 5, 4}), {0, 50, 75, 100})),
            (Numbers{4, 5, infinity, infinity}));
}

TEST(Ranks, TakeAnyAxesOfViewsAndExpressions) {
  const Grid grid = Grid::whole(SKR_F64, {5, 7, 9}, -99, 99);
  const Value array = grid.upload();
  const std::vector<std::pair<Shape, Shape>> cases{
      {{0}, {1, 2, 0}}, {{2, 0}, {1, 0, 2}}, {{1, 2}, {0, 1, 2}}, {{0, 1, 2}, {0, 1, 2}}};
  for (const auto& [axes, order] : cases) {
    Grid expected{SKR_F64, grid.shape, {}};
    for (const int64_t axis : axes) {
      expected.shape[static_cast<size_t>(axis)] = 1;
    }
    Grid matrix = transpose(grid, order);
    matrix.shape = {count_of(expected.shape), count_of(grid.shape) / count_of(expected.shape)};
    for (const Numbers& row : ranked_rows(matrix, SKR_NAN_LAST)) {
      expected.values.push_back(middle_of(row, SKR_F64) + 100);
    }
    const Value turned = transpose(transpose(grid, {2, 1, 0}).upload() + 100.0);
    for (const Value& operand : {array + 100.0, turned}) {
      EXPECT_TRUE(holds(median(operand, SKR_F64, {axes, SKR_NAN_SKIPPED, true}), expected));
    }
  }
  EXPECT_EQ(percentile(array, {1, 2}, {{1}, SKR_NAN_LAST, true}).shape(), (Shape{2, 5, 1, 9}));
  EXPECT_EQ(percentile(array, {}, {{1}}).shape(), (Shape{0, 5, 9}));
  EXPECT_EQ(median(Value::full({0, 3}, 1), SKR_F64, {{1}}).shape(), Shape{0});
  EXPECT_TRUE(holds(median(Value(3), SKR_F64), {SKR_F64, {}, {3}}));
  EXPECT_TRUE(holds(array, grid));
}

TEST(Ranks, NameWhatIsWrong) {
  const Value array = Value::full({2, 3}, 1);
  EXPECT_TRUE(throws([&] { percentile(array, {5, 100.5}); }, SKR_ERROR_ARGUMENT, {"100.5"}));
  EXPECT_TRUE(throws([&] { percentile(array, {std::nan("")}); }, SKR_ERROR_ARGUMENT, {"nan"}));
  EXPECT_TRUE(throws([&] { percentile(array, {5}, {}, SKR_I32); }, SKR_ERROR_TYPE, {"i32"}));
  EXPECT_TRUE(throws([&] { median(array, SKR_F64, {{2}}); }, SKR_ERROR_INDEX, {"2"}));
  EXPECT_TRUE(throws([&] { median(array, SKR_F64, {{1, -1}}); }, SKR_ERROR_ARGUMENT, {"twice"}));
  EXPECT_TRUE(throws([&] { median(array, SKR_F64, {{}, 7}); }, SKR_ERROR_ARGUMENT, {"7"}));
  EXPECT_TRUE(throws([] { median(Value::full({2, 0}, 1), SKR_F64); }, SKR_ERROR_SHAPE, {"[2, 0]"}));
}

class RanksOfType : public testing::TestWithParam<skr_dtype> {};

TEST_P(RanksOfType, MatchASortOverTheWholeRange) {
  for (const Shape& shape : {Shape{50, 4}, Shape{9, 33}, Shape{3, 1000}, Shape{1, 20'002}}) {
    const Grid grid = Grid::varied(GetParam(), shape);
    expect_ranks(grid, SKR_NAN_SKIPPED, seven_percents());
    if (is_float(GetParam())) {
      expect_ranks(grid, SKR_NAN_SPREADS, seven_percents());
      expect_ranks(grid, SKR_NAN_LAST, seven_percents());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(EveryType, RanksOfType, testing::ValuesIn(all_dtypes), dtype_test_name);

TEST(Ranks, MatchASortAtEveryLengthAroundAPowerOfTwo) {
  for (int64_t power = 2; power <= 8192; power *= 2) {
    for (const int64_t length : {power - 1, power, power + 1}) {
      expect_ranks(Grid::real(SKR_F32, {2, length}, -1, 1), SKR_NAN_SPREADS, {10, 50});
    }
  }
}

TEST(Ranks, MatchASortForManyRowsAndForManyRanks) {
  expect_ranks(Grid::real(SKR_F32, {2000, 40}, 0, 1), SKR_NAN_SKIPPED, {75});
  expect_ranks(Grid::real(SKR_F64, {3, 3000}, 0, 1), SKR_NAN_SKIPPED, ramp(8, 5, 13));
  expect_ranks(Grid::real(SKR_F64, {3, 3000}, 0, 1), SKR_NAN_SPREADS, ramp(101));
}

class LongRanks : public testing::TestWithParam<skr_dtype> {};

TEST_P(LongRanks, MatchASortOfSpreadSortedEqualAndClusteredRows) {
  constexpr int64_t count = 140'002;
  Grid grid = Grid::real(SKR_F64, {4, count}, -1000, 30'000);
  for (size_t i = 0; i < count; ++i) {
    grid.values[count + i] = static_cast<Number>(i) / 5;
    grid.values[2 * count + i] = i % 2 == 0 ? 0.0 : -0.0;
    Number& clustered = grid.values[3 * count + i];
    clustered = i % 1000 == 0 ? clustered : 7 + std::floor(clustered / 100) * 0x1p-20;
  }
  grid.values[77] = is_float(GetParam()) ? not_a_number : 0;
  grid = grid.cast(GetParam());
  expect_ranks(grid, SKR_NAN_SKIPPED, seven_percents());
  expect_ranks(slice(grid, {range(0, 1)}), SKR_NAN_SPREADS, {50});
}

INSTANTIATE_TEST_SUITE_P(EveryWidth, LongRanks, testing::Values(SKR_U8, SKR_I16, SKR_F32, SKR_F64),
                         dtype_test_name);

}  // namespace
}  // namespace test
